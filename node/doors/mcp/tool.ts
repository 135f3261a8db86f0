import { z } from 'zod'
import { second } from '../../limits.ts'
import type { InputOf, OperationName, OutputOf } from '../api/operations.ts'

/** Asks the peer, for as long as the assistant waits. */
export type Call = <Name extends OperationName>(
  name: Name,
  input: InputOf<Name>,
) => Promise<OutputOf<Name>>

/** What `are mcp` offers. A model reads the descriptions and nothing else, so they are its manual. */
export interface Tool<Input extends z.ZodObject = z.ZodObject> {
  name: string
  description: string
  input: Input
  /** Assistants ask their user before anything but `reads`. */
  effect: 'reads' | 'adds' | 'destroys'
  run(input: z.output<Input>, call: Call): Promise<unknown>
}

export function defineTool<Input extends z.ZodObject>(tool: Tool<Input>): Tool {
  return tool
}

/** The SDK's clients give up on a call after a minute. */
export const waitSchema = z
  .number()
  .positive()
  .max(3600)
  .default(40)
  .describe('How long to wait, in seconds.')

export const msOf = (seconds: number): number => seconds * second
