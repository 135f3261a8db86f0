/** For an agent, with a `code` that the peer's own errors lack, such as the system's. */
export class ServiceError extends Error {
  override readonly name = 'ServiceError'

  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message)
  }
}
