import { day, KiB, MiB, minute, second } from '../../limits.ts'

export const workflowLimits = {
  /** At one peer. Past any bound here, the change is refused unless it says otherwise. */
  definitions: 200,
  /** A TACL file, as it is saved. */
  sourceBytes: MiB,
  /** Compiled. */
  definitionBytes: 256 * KiB,
  /**
   * Started at one peer: running at once, and kept at any peer. Past either, a start or its news is
   * refused until some are forgotten.
   */
  activeInstances: 100,
  keptInstances: 1000,
  /** Everyone who has had a part in one instance. */
  people: 32,
  /** Two who are out of touch may each bring in the last one. */
  acceptedPeople: 48,
  /**
   * What one person may add to one instance. The starter can still cancel. From half of it, no new
   * actors are sent.
   */
  perPerson: { acts: 1000, bytes: MiB, fileBytes: 512 * MiB },
  /** Beyond that, for the acts that end an instance. */
  closingActs: 4,
  /** Past them, the communication agents go on alone. */
  actorsPerRole: 20,
  /** Of a title or an informal task. */
  nameChars: 200,
  /** Of a comment, a reason or a note. */
  textChars: 4000,
  /** The acts in one message, or on one trip of an actor. The rest follows. */
  parcelBytes: 512 * KiB,
  cachedBytes: 16 * MiB,
  fileBytes: 32 * MiB,
  /** The files of one answer together. */
  uploadBytes: 64 * MiB,
  /** A longer name is shortened. */
  fileNameBytes: 120,
  pieceBytes: MiB,
  piecesAtOnce: 4,
  /**
   * No file is fetched that would leave less of the disk free. It waits, and `are logs
   * StorageAgent` says so.
   */
  spareDiskBytes: 256 * MiB,
  informalTasks: 1000,
  tools: 100,
  toolArgs: 32,
  skills: 100,
  /** On an agenda. The rest are left out. */
  notices: 30,
  /**
   * How long after an instance's last change a person is still told of their void acts in it. Then
   * only the history shows them.
   */
  voidNoticeMs: 7 * day,
  /** The longest that a reminder comes before a due time. */
  remindMs: day,
  /** How long the notify command may run before it is killed. */
  notifyMs: 30 * second,
  /** The pause before each further try of a notify command that failed. */
  notifyPausesMs: [minute, 10 * minute, 60 * minute],
  /** The instances that TACL tells of: the running ones, then the newest. */
  toldInstances: 100,
  /** Changes that an agent has weighed and not yet committed. */
  plans: 64,
  /** How often a waiting agent's peer looks who is present, besides at each new link. */
  lookMs: 5 * minute,
}
