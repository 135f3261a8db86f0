export const taclLimits = {
  /** Of a message or a file. Past this and the next two, it is an error. */
  textChars: 256 * 1024,
  nameChars: 4096,
  /** Of braces, parentheses and chained relations. */
  depth: 32,
  /**
   * What one text may come to, once its lists are multiplied out. Past this and the bounds below,
   * it is an error and nothing is told.
   */
  facts: 10_000,
  factsChars: 2 * 1024 * 1024,
  /** The questions of one message. */
  goals: 64,
  /** The facts looked at for one message or file. */
  steps: 200_000,
  answers: 10_000,
  answersChars: 1024 * 1024,
  /** In one process. A file with more is refused. */
  tasks: 200,
  /**
   * What a peer keeps of all that it was told, and of what any one other owner told it. Each fact
   * counts 64 more. Further tells are refused.
   */
  keptChars: 4 * 1024 * 1024,
  keptCharsOfMember: 1024 * 1024,
  /**
   * For the reply to `are tacl`, unless that is given another time. Undelivered mail then expires.
   */
  replyMs: 30_000,
  /**
   * Between clocks. Two UTC stamps that are no further apart count in the order of arrival. Beyond
   * it, an older value is outdated and a later stamp is refused.
   */
  tolerableMs: 5000,
}
