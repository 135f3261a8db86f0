import purifier from 'dompurify'
import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import { Value } from '../../../doors/console/web/parts/layout.tsx'
import { Loading } from '../../../doors/console/web/parts/states.tsx'
import { workerAddress } from '../../../doors/console/web/workers.ts'

const parseMs = 5000
const mostHtmlChars = 2 ** 20
const mostElements = 20_000
const mostDepth = 50

/** Text and its structure. Nothing that loads, submits, or could pass for a part of the console. */
const allowed = {
  ALLOWED_TAGS: [
    ...'h1 h2 h3 h4 h5 h6 p div br hr blockquote pre ul ol li dl dt dd details summary'.split(' '),
    ...'table thead tbody tr th td a img b i em strong del code kbd samp sub sup'.split(' '),
  ],
  ALLOWED_ATTR: ['href', 'alt', 'start'],
  ALLOW_DATA_ATTR: false,
  ALLOW_ARIA_ATTR: false,
  RETURN_DOM_FRAGMENT: true as const,
}

// A few kilobytes can unfold into a tree that would freeze the page while it is sanitised.
purifier.addHook('beforeSanitizeElements', node => {
  if (!(node instanceof HTMLBodyElement)) return
  const isTooDeep = node.querySelector(`body${' > *'.repeat(mostDepth + 1)}`)
  if (isTooDeep || node.querySelectorAll('*').length > mostElements)
    throw new RangeError('The README is too intricate.')
})

export function Readme({ markdown }: { markdown: string }): VNode {
  const article = useRef<HTMLElement>(null)
  const [state, setState] = useState<'parsing' | 'shown' | 'plain'>('parsing')
  useEffect(() => {
    const worker = new Worker(workerAddress('markdown'), { type: 'module' })
    let timer: ReturnType<typeof setTimeout> | undefined
    const stop = (): void => {
      clearTimeout(timer)
      worker.terminate()
    }
    const giveUp = (): void => {
      stop()
      setState('plain')
    }
    worker.onerror = giveUp
    worker.onmessage = ({ data: html }: MessageEvent<string | null>) => {
      if (html === null) {
        timer = setTimeout(giveUp, parseMs)
        worker.postMessage(markdown)
        return
      }
      if (html.length > mostHtmlChars) return giveUp()
      stop()
      try {
        article.current?.replaceChildren(sanitised(html))
        setState('shown')
      } catch {
        giveUp()
      }
    }
    return stop
  }, [markdown])
  return (
    <>
      {state === 'parsing' && <Loading />}
      {state === 'plain' && <Value value={markdown} />}
      <article class="readme" ref={article} />
    </>
  )
}

function sanitised(html: string): DocumentFragment {
  const fragment = purifier.sanitize(html, allowed) ?? new DocumentFragment()
  fragment.querySelectorAll('img').forEach(image => {
    image.replaceWith(image.alt ? `[${image.alt}]` : '')
  })
  fragment.querySelectorAll('a').forEach(link => {
    // A relative link would lead into the console or the API.
    if (/^https?:\/\//i.test(link.getAttribute('href') ?? '')) {
      link.target = '_blank'
      link.rel = 'noopener noreferrer'
    } else link.removeAttribute('href')
  })
  // They may scroll, so the keyboard has to reach them.
  for (const block of fragment.querySelectorAll<HTMLElement>('pre, table')) block.tabIndex = 0
  return fragment
}
