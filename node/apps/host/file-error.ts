import { ServiceError } from './service-error.ts'

export type FileErrorCode =
  | 'ENOENT'
  | 'EISDIR'
  | 'ENOTDIR'
  | 'ENOTEMPTY'
  | 'ENAMETOOLONG'
  | 'EACCES'
  | 'EFBIG'
  | 'ENOSPC'
  | 'EILSEQ'
  | 'EIO'

/** For an agent, with the `code` that Node's own file functions would give. It names no host path. */
export class FileError extends ServiceError {
  constructor(
    override readonly code: FileErrorCode,
    message: string,
  ) {
    super(code, message)
  }
}
