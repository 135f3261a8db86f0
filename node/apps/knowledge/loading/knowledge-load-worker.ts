import { parentPort, workerData } from 'node:worker_threads'
import { outcomeOf } from '../thread-outcome.ts'
import { build } from './build.ts'

const tell = (news: unknown): void => parentPort?.postMessage(news)

tell(await outcomeOf(() => build(workerData, tell)))
