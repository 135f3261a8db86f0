export const taclLimits = {
  /** Of a message or a file. */
  textChars: 256 * 1024,
  nameChars: 4096,
  /** Of braces, parentheses and chained relations. */
  depth: 32,
  /** What one text may come to, once its lists are multiplied out. */
  facts: 10_000,
  factsChars: 2 * 1024 * 1024,
  /** The questions of one message. */
  goals: 64,
  /** The facts looked at for one message or file. */
  steps: 200_000,
  answers: 10_000,
  answersChars: 1024 * 1024,
  /** In one process. */
  tasks: 200,
  /** What a peer keeps of all that it was told, and of what any one other owner told it. */
  keptChars: 4 * 1024 * 1024,
  keptCharsOfMember: 1024 * 1024,
  /** For the reply to `are tacl`, unless that is given another time. */
  replyMs: 30_000,
  /** Between clocks. Two UTC stamps that are no further apart count in the order of arrival. */
  tolerableMs: 5000,
}
