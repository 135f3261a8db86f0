// The one-call functions of node:zlib. The host does the work.
import { type Bytes, buffers, bytesOf } from './bytes.ts'
import { ask, unavailable } from './host.ts'

type Callback = (error: unknown, result?: Bytes) => void

const methods = ['deflate', 'deflateRaw', 'gzip', 'inflate', 'inflateRaw', 'gunzip', 'unzip']
const settings = ['level', 'memLevel', 'strategy', 'windowBits']

export function zlib(): object {
  return Object.fromEntries(
    methods.flatMap(method => {
      const now = (data: unknown, options: unknown = {}): Bytes => convert(method, data, options)
      const later = (data: unknown, ...rest: unknown[]): void => {
        const callback = rest.pop() as Callback
        void Promise.resolve()
          .then(() => now(data, rest[0]))
          .then(result => callback(null, result), callback)
      }
      return [
        [`${method}Sync`, now],
        [method, later],
      ]
    }),
  )
}

function convert(method: string, data: unknown, options: unknown): Bytes {
  const unknown = Object.keys(Object(options)).find(key => !settings.includes(key))
  if (unknown) unavailable(`node:zlib's option ${unknown}`)
  const result = ask('zlib', method, bytesOf(data).toString('base64'), { ...Object(options) })
  return buffers().from(result, 'base64')
}
