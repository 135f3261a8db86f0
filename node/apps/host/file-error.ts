export type FileErrorCode = 'ENOENT' | 'EISDIR' | 'ENOTDIR' | 'EACCES' | 'EFBIG' | 'EILSEQ' | 'EIO'

/** For an agent, with the `code` that Node's own file functions would give. It names no host path. */
export class FileError extends Error {
  override readonly name = 'ServiceError'

  constructor(
    readonly code: FileErrorCode,
    message: string,
  ) {
    super(message)
  }
}
