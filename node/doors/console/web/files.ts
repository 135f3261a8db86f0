// Files cross the API as base64.
import { AreError } from '../../../errors.ts'
import { MiB } from '../../../limits.ts'

export interface Upload {
  name: string
  base64: string
}

export function checked(file: File, mostBytes: number): File {
  if (file.size <= mostBytes) return file
  throw new AreError('invalid', `${file.name} is over ${mostBytes / MiB} MiB.`)
}

/** As bytes, so that the peer can tell of a wrong encoding. */
export function uploadOf(file: File, mostBytes: number): Promise<Upload> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onerror = () => reject(reader.error)
    reader.onload = () =>
      resolve({ name: file.name, base64: String(reader.result).split(',')[1] ?? '' })
    reader.readAsDataURL(new Blob([checked(file, mostBytes)]))
  })
}

/** Its type keeps a browser from showing the file, which would then have the console's origin. */
export function download(name: string, base64: string): void {
  const binary = atob(base64)
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at))
  const link = document.createElement('a')
  link.href = URL.createObjectURL(new Blob([bytes], { type: 'application/octet-stream' }))
  link.download = name
  link.click()
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000)
}
