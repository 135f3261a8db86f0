import { isUtf8 } from 'node:buffer'
import { existsSync, readFileSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import pLimit from 'p-limit'
import { AreError, hasCode, messageOf } from '../errors.ts'
import { configLimits, KiB } from '../limits.ts'
import type { Log } from '../platform/log.ts'
import { withSetting } from './config-editing.ts'
import type { Config, ConfigFormat, KeyPath } from './config-format.ts'
import { ConfigFault, parseConfig } from './config-parsing.ts'
import { templateOf } from './config-template.ts'
import { writePrivateFile } from './private-file.ts'

/** `undefined` removes the setting. */
export type Change = [path: KeyPath, value: unknown]

/** The peer's `config.jsonc`. The file is the only truth: commands edit it, as people do. */
export class ConfigFile {
  /** The last good settings. */
  current: Config
  /** Why the file is not in force, and what to do. */
  problem: string | undefined
  /** The text that `current` came from. */
  private text: string
  private readonly oneAtATime = pLimit(1)
  private onChange: (config: Config) => void = () => {}

  private constructor(
    readonly path: string,
    readonly format: ConfigFormat,
    private readonly log: Log,
  ) {
    this.text = this.read()
    this.current = this.parse(this.text)
  }

  static async open(path: string, format: ConfigFormat, log: Log): Promise<ConfigFile> {
    if (!existsSync(path)) await writePrivateFile(path, templateOf(format))
    try {
      return new ConfigFile(path, format, log)
    } catch (error) {
      const message = `${messageOf(error)} Mend the file and start again, or delete it to get the defaults.`
      throw new AreError('invalid', message)
    }
  }

  /** Tells of the settings now and at each change, until the returned function is called. */
  follow(onChange: (config: Config) => void): () => void {
    this.onChange = onChange
    onChange(this.current)
    // Watching would miss editors that replace the file, and homes on network disks.
    const timer = setInterval(() => this.refresh(), configLimits.pollMs).unref()
    return () => clearInterval(timer)
  }

  refresh(): void {
    try {
      const text = this.read()
      if (text === this.text && this.problem === undefined) return
      this.current = this.parse(text)
      this.text = text
    } catch (error) {
      const problem = `${messageOf(error)} The last good settings hold until the file is mended.`
      if (problem !== this.problem) this.log.warn({}, problem)
      this.problem = problem
      return
    }
    this.problem = undefined
    this.log.info({ file: this.path }, 'The settings have changed')
    this.onChange(this.current)
  }

  /** Makes all of the changes or none. */
  edit(...changes: Change[]): Promise<void> {
    return this.oneAtATime(async () => {
      this.refresh()
      if (this.problem) throw new AreError('conflict', `${this.problem} Nothing was changed.`)
      const text = changes.reduce((text, change) => withSetting(text, ...change), this.text)
      try {
        checkSize(Buffer.byteLength(text))
        parseConfig(text, this.format)
      } catch (error) {
        throw new AreError('invalid', `${messageOf(error)}. Nothing was changed.`)
      }
      try {
        // The file may be a link into someone's dotfiles.
        await writePrivateFile(await realpath(this.path), text)
      } catch (error) {
        throw new AreError('disk', `${this.path} cannot be written: ${messageOf(error)}.`)
      }
      this.refresh()
    })
  }

  private read(): string {
    try {
      const bytes = readFileSync(this.path)
      checkSize(bytes.length)
      if (isUtf8(bytes) && !bytes.includes(0)) return new TextDecoder().decode(bytes)
      throw new ConfigFault('It is not UTF-8 text. Save it as UTF-8')
    } catch (error) {
      throw new Error(
        `${this.path}: ${hasCode(error, 'ENOENT') ? 'It is gone' : messageOf(error)}.`,
      )
    }
  }

  private parse(text: string): Config {
    try {
      return parseConfig(text, this.format)
    } catch (error) {
      const before = text.slice(0, error instanceof ConfigFault ? error.offset : 0)
      const lines = before.split(/\r\n?|\n/)
      const column = (lines.at(-1)?.length ?? 0) + 1
      throw new Error(`${this.path}:${lines.length}:${column}: ${messageOf(error)}.`)
    }
  }
}

function checkSize(sizeBytes: number): void {
  if (sizeBytes <= configLimits.fileBytes) return
  throw new ConfigFault(`The settings may take ${configLimits.fileBytes / KiB} KiB at most`)
}
