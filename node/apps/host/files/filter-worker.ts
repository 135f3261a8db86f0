import { parentPort } from 'node:worker_threads'
import { messageOf } from '../../../errors.ts'
import { type Block, type Split, splitLines } from './split-lines.ts'

export type FilterAnswer = Split | { error: string }

function answer(block: Block): FilterAnswer {
  try {
    return splitLines(block)
  } catch (error) {
    return { error: messageOf(error) }
  }
}

parentPort?.on('message', block => parentPort?.postMessage(answer(block)))
parentPort?.postMessage('ready')
