// What the operator and agents' authors agree on. Both import this file.
import type {} from 'are-agents/agent'

export interface DiskSpace {
  /** Of the disk that holds the folder. */
  free(folder: 'home' | 'temp'): { freeBytes: number; totalBytes: number }
  /** A job. `reportMethod` gets a `JobReport<number>`: by how many bytes the free space changed. */
  watch(reportMethod: string, folder: 'home' | 'temp', seconds: number): number
}

declare module 'are-agents/agent' {
  interface Services {
    disks: DiskSpace
  }
}
