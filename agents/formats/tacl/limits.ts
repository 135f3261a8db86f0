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
  steps: 500_000,
  answers: 10_000,
  answersChars: 1024 * 1024,
  /** In one process. */
  tasks: 200,
  /** Between clocks. Two UTC stamps that are no further apart count in the order of arrival. */
  tolerableMs: 5000,
}
