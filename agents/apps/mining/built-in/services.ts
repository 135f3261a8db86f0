// The host services in which the mining agents keep what is large. They serve the peer's owner only.
import type { Level } from 'are-agents/agent'
import type { Example } from '../../packages/formats/example.ts'
import type { Domain, Experience, Lesson, Survey, Topic } from '../formats/domains.ts'
import type {
  HistoryEntry,
  MiningNews,
  MiningOutcome,
  MiningRequest,
  Recollection,
  ServiceRequest,
  SharedSolution,
  TaskRecord,
  Verdict,
} from '../formats/mining.ts'

declare module 'are-agents/agent' {
  /** Each `screen` returns what another peer has sent, or throws if it has the wrong shape. */
  interface Services {
    'mining-history': {
      get(id: number): HistoryEntry | undefined
      recall(request: MiningRequest): Recollection
      shared(text: string): SharedSolution[]
      screen(solutions: unknown): SharedSolution[]
      tell(id: number, news: MiningNews): void
      addExample(id: number, example: Example): void
      end(id: number, outcome: MiningOutcome): void
      judge(id: number, verdict: Verdict, isShared: boolean): void
      forget(id: number): void
    }
    'mining-tasks': {
      settings(): { tasks: number; level: Level }
      screen(request: unknown): ServiceRequest
      nextId(): number
      /** Takes the price of that much time from an owner's credits. */
      charge(owner: string, ms: number): void
      /** All of them, or one owner's. */
      list(owner?: string): TaskRecord[]
      add(task: Omit<TaskRecord, 'askedAt' | 'rounds'>): void
      update(id: number, changes: Partial<Pick<TaskRecord, 'status' | 'detail' | 'rounds'>>): void
    }
    'mining-domains': {
      /** A job, which reports a `Survey` of this peer's warehouse. */
      survey(reportMethod: string, topic: Topic): number
      screen(survey: unknown): Survey
      experience(phrases: string[]): Experience[]
      teach(term: Domain): void
      learn(lesson: Lesson): void
    }
  }
}
