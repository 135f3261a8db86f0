// The peer words its messages for a terminal. Here they name the controls that do the same job.

/** What stands for a command or a flag in a sentence: "the Agents page", "the Comment field". */
export interface Control {
  text: string
  href?: string | undefined
}

/**
 * By a command's words after `are`, as "workflow assign", or by a flag, as "--comment". A function
 * is given the command's other words.
 */
export type Controls = Record<string, Control | ((words: string[]) => Control | undefined)>

export type Phrase = string | { code: string } | Control

const controls: Controls = Object.create(null)

export function addControls(more: Controls): void {
  Object.assign(controls, more)
}

/** A command that the console has no control for stays as it is. */
export function phrasesOf(message: string): Phrase[] {
  const plain = message.replace(/^Wrong input for [\w-]+: (.)/, (_, first) => first.toUpperCase())
  const phrases: Phrase[] = plain.split(/(`[^`\n]+`|(?<= )--[a-z][a-z-]*(?: [A-Z]{2,}\b)?)/)
  for (let at = 1; at < phrases.length; at += 2) {
    const code = String(phrases[at]).replaceAll('`', '')
    const before = String(phrases[at - 1])
    const control = controlFor(code.split(' '))
    phrases[at] = control ?? { code }
    if (!control) continue
    phrases[at - 1] = before.replace(/\bRun $/, 'Use ').replace(/\brun $/, 'use ')
    const beginsSentence = /[.\n] ?$/.test(before) || (at === 1 && before === '')
    if (beginsSentence)
      phrases[at] = { ...control, text: control.text.replace(/^./, first => first.toUpperCase()) }
  }
  return phrases
}

function controlFor([first = '', ...words]: string[]): Control | undefined {
  const lookUp = (key: string, rest: string[]): Control | undefined => {
    const control = controls[key]
    return typeof control === 'function' ? control(rest) : control
  }
  if (first !== 'are') return first.startsWith('--') ? lookUp(first, words) : undefined
  return (
    lookUp(words.slice(0, 2).join(' '), words.slice(2)) ?? lookUp(words[0] ?? '', words.slice(1))
  )
}
