// A parser can be made to take minutes, so it runs where it can be stopped.
import { marked } from 'marked'

/**
 * HTML opens these again in every later paragraph if they are left open: all that differ in their
 * attributes, but only three that are alike. The sanitiser would drop the attributes anyway.
 */
const reopenedTags = /<(b|big|code|em|font|i|nobr|s|small|strike|strong|tt|u)[\s/][^>]*>/gi

addEventListener('message', ({ data }) =>
  postMessage(marked.parse(data, { async: false }).replace(reopenedTags, '<$1>')),
)
postMessage(null)
