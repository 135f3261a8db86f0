// A parser can be made to take minutes, so it runs where it can be stopped.
import { marked } from 'marked'

addEventListener('message', ({ data }) => postMessage(marked.parse(data, { async: false })))
postMessage(null)
