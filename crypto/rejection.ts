/** Data from outside is malformed, forged, or too new. The message says which. */
export class Rejection extends Error {
  override readonly name = 'Rejection'
}
