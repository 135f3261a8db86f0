import { parentPort } from 'node:worker_threads'
import { grepPackage } from './grep-package.ts'

parentPort?.on('message', async order => parentPort?.postMessage(await grepPackage(order)))
