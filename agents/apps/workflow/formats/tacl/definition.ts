// A compiled process. It is plain JSON, and each name has one spelling throughout.

export interface ProcessDefinition {
  name: string
  purpose?: string
  /** Each comes after all that it can wait for. */
  tasks: TaskDefinition[]
  /** Every role that a task names, with the people that the file gives it. */
  roles: { name: string; holders: string[] }[]
  /** Deliverables that whoever starts the process must give. */
  inputs: string[]
  deliverables: { name: string; purpose?: string }[]
  /** An executable is a hint for people. Nothing runs it. */
  applications: { name: string; executables: string[] }[]
}

export interface TaskDefinition {
  name: string
  /** Where the file first says that it is a task. */
  line: number
  /** A task that names no role has one of its own name. */
  role: string
  /** Makes it a decision, by any one holder of the role or by all of them. */
  approval?: 'any' | 'all'
  /** It can begin once all deliverables of any one list exist. With no list it needs none. */
  requires: string[][]
  provides: string[]
  /** Tasks that must all be complete first, by `precede` and `follow`. */
  after: string[]
  applications: string[]
  /** The earlier tasks that a rejection reopens. */
  rework: string[]
  /** From 1, the most urgent, to 5. */
  priority: number
  /** A span from when the task becomes ready, or a time in milliseconds since 1970. */
  due?: { afterMs: number } | { atMs: number }
  room?: string
  purpose?: string
}
