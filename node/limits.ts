// Every bound of the peer. docs/limits.md says what happens at each.
export const KiB = 1024
export const MiB = 1024 * KiB
export const second = 1000
export const minute = 60 * second
export const hour = 60 * minute
export const day = 24 * hour

export const historyLimits = {
  /** The starts that a peer remembers. A stamp from before them tells it nothing. */
  starts: 1000,
  stampBytes: 128,
  /** For how long `are doctor` tells of a rollback. */
  shownMs: 7 * day,
}

export const networkLimits = {
  frameBytes: 5 * MiB,
  /** Frames of one channel that the other side has not taken yet. */
  unsentBytes: 128 * MiB,
  controlFrameBytes: 64 * KiB,
  gossipFrameBytes: MiB,
  /** One page of news. It leaves room for the frame around it. */
  newsBytes: 60 * KiB,
  /** The pages that a joining peer takes from its inviter. */
  welcomePages: 512,
  certificateBytes: KiB,
  peerRecordBytes: 3 * KiB,
  /** The admins between the founder and a member, the founder included. */
  chainDepth: 16,
  /** Certificates and removals in a network's life. Removals alone may go on to twice as many. */
  statements: 1500,
  /** What former members signed too late. It is kept in case their removal is undone. */
  voidStatements: 256,
  members: 256,
  addressesPerMember: 32,
  invitations: 1000,
  invitationMs: day,
  connections: 1024,
  pendingConnections: 256,
  connectionsPerSecondPerHost: 256,
  /** A link's own, and those of circuits, lookups and applications. */
  streamsPerConnection: 160,
  /** Of one protocol, in each direction. */
  appStreamsPerLink: 12,
  /** What has come on an application's stream, and has not been read. */
  unreadBytes: 12 * MiB,
  circuitsPerLink: 128,
  /** The members that a peer of a large network picks for standing links, by default. */
  neighbours: 6,
  /** A network is small, and fully linked, up to this many other members for each neighbour. */
  smallNetworkFactor: 3,
  /** Links that neither side keeps. Beyond this many, the idlest are retired early. */
  passingLinks: 64,
  idleLinkMs: minute,
  reviewMs: second,
  /** How long a member that could not be dialled is passed over as a neighbour. */
  passOverMs: 5 * minute,
  /** The pause between a peer's dials to one absent member of a large network. */
  probeMs: 15 * second,
  presenceDelayMs: 500,
  /** How long a change of links waits if no member comes or goes by it. */
  presenceLullMs: 20 * second,
  presenceBytes: 16 * KiB,
  /** Presences that have outrun their signers' certificates. */
  earlyPresences: 64,
  noticeBytes: 128 * KiB,
  /** The head start of a direct dial. */
  relayAfterMs: 2 * second,
  relaysTried: 4,
  /** The longest pause between dials to a bootstrap address, or past a working relay. */
  slowRedialMs: 30 * second,
  bootstrapAddresses: 16,
  lookupMs: 10 * second,
  lookupPauseMs: 10 * second,
  lookupContacts: 8,
  dialMs: 5 * second,
  dialStaggerMs: 50,
  handshakeMs: 10 * second,
  /** How long a linked run of a peer has to show that it lives, when another run calls. */
  twinMs: 4 * second,
  /** For a further stream to open on a link. It may be queued behind data on a slow line. */
  negotiationMs: 2 * minute,
  /** How much longer an answer is awaited while the link has a backlog. */
  backlogMs: 10 * minute,
  /** How long a peer that was turned away has to read why. */
  lingerMs: second,
  firstRedialMs: 100,
  redialMs: 3 * second,
  /** A link that lasted this long resets the pause between redials. */
  steadyLinkMs: 5 * second,
  heartbeatMs: 2 * second,
  missedHeartbeats: 4,
  firstRoundMs: 2 * second,
  /** How long a joining peer listens for an inviter that has left the token's addresses. */
  inviterSearchMs: 3 * second,
  /** From an accepted token to a working link with the inviter. */
  joinMs: 20 * second,
  /** How long `are leave` waits for the connected members to confirm. */
  leaveMs: 10 * second,
  addressCheckMs: 5 * second,
  mdnsQueryMs: 10 * second,
  sightings: 1000,
  sightingMs: 35 * second,
  clockSkewMs: 30 * second,
}

export const storeLimits = {
  /** The records used lately, by their size on disk. */
  cachedBytes: 2 * MiB,
  cachedRecordBytes: 64 * KiB,
  /** Larger records, such as a state that each turn reads, are kept apart. */
  cachedLargeBytes: 4 * MiB,
  /** A map with up to this many keys lists them in one record. */
  listedKeys: 48,
  /** How long a batch waits for a turn that is under way. */
  lingerMs: 2,
  /** How long it may stay open while no frame or answer waits for it. */
  unawaitedMs: 20,
  /** Each step of a scan waits for another thread, which is slow on a busy machine. */
  scanStepBytes: 256 * KiB,
  /** Of a batch that copies or converts records. */
  copyBatchBytes: 4 * MiB,
  /** How often a store in use looks for tables that are new, retired or changed. */
  tableLookMs: 200,
  /** How often it checks one of the others again. */
  tableScrubMs: second,
}

export const turnLimits = {
  /** Beyond the loaded state and event. */
  memoryBytes: 64 * MiB,
  stackBytes: 512 * KiB,
  /** CPU time. */
  computeMs: 5 * second,
  /** From the first call of a host service, without pauses of the process. */
  durationMs: 30 * second,
  /** No further turn joins a streak after this long. */
  streakMs: 20,
  stateBytes: 16 * MiB,
  /** The memory that the state's values take once they are read. */
  loadedStateBytes: 64 * MiB,
  /** One message's content, emitted value, timer's data or result. */
  valueBytes: 4 * MiB,
  argsBytes: 256 * KiB,
  effects: 10_000,
  /** A message counts once for each of its receivers. */
  effectsBytes: 16 * MiB,
  receivers: 1000,
  /** A method's or export's name, or a message's field other than its content. */
  fieldChars: 1024,
  serviceCalls: 10_000,
  /** Further calls wait their turn. */
  serviceCallsAtOnce: 16,
  /** The arguments of all of a turn's service calls. */
  serviceArgsBytes: 16 * MiB,
  logLines: 1000,
  logLineChars: 8 * KiB,
  /** Each runs one turn at a time. */
  threads: 4,
  /** How long a turn waits for a busy thread before another is started. */
  threadWaitMs: 20,
  /** The first thread's first turn, which compiles the engine, has this long before that wait begins. */
  threadStartMs: 400,
  /** How long a journey waits for the busy thread that holds its body. */
  warmThreadWaitMs: 100,
  extraThreadIdleMs: 15 * second,
  lastThreadIdleMs: 5 * minute,
  /** The warm instances of one thread. The least recently used goes first. */
  warmInstances: 16,
  warmBytes: 96 * MiB,
  warmIdleMs: minute,
}

export const journeyLimits = {
  /** An entry is an event that the body awaited. A turn that passes either limit fails. */
  journalEntries: 200_000,
  journalBytes: 128 * MiB,
  /** What one trip to the sandbox replays at most, and what is stored under one key after a hop. */
  page: { records: 1000, bytes: 256 * KiB },
  /** How often a replay may lose its sandbox before the body is taken not to fit. */
  replayStarts: 3,
  /** Steps that have not ended, and their inputs. A turn that passes either limit fails. */
  pendingSteps: 10_000,
  pendingBytes: 32 * MiB,
  /** After this long without an answer, a step that has no `timeoutMs` is given up. */
  silenceMs: 30 * second,
  /** The same in `map`, for a step that has changed nothing, once the link is down. */
  movableSilenceMs: 2 * second,
  /** What a step's peer still gets for its answer, if the time ran out while the journey was away. */
  graceMs: 5 * second,
  /** The steps that `are inspect` lists. */
  timeline: 100,
}

export const stepLimits = {
  /** At one peer. Further steps wait their turn. */
  atOnce: 64,
  atOncePerOwner: 32,
  atOncePerGuest: 4,
  /** For one owner. Beyond these, steps wait at their journeys. */
  waiting: { steps: 1000, bytes: 32 * MiB },
  /** Never more than there are cores. */
  threadsPerOwner: 4,
  /** A thread whose steps have computed for this long gets no more, if another may start. */
  busyThreadMs: 100,
  /** A step's unanswered calls, and their arguments. More fail the step. */
  openCalls: 10_000,
  openCallBytes: 32 * MiB,
  /** How long its peer holds a journey's question, if the step has no news. */
  pollMs: 5 * second,
  /** An older consent is asked for again, so that no command starts long after it was given. */
  consentMs: 10 * second,
  /** A step whose journey has not asked after it for this long is ended. */
  leaseMs: day,
  /** The same for one that waits for consent or for its turn. It can simply start again. */
  shortLeaseMs: minute,
  /** The results of steps that changed nothing, kept in memory in case an answer is lost. */
  readResults: { count: 1000, bytes: 32 * MiB },
  /** The steps that got consent, stored so that none runs twice. */
  consents: { count: 10_000, ageMs: 30 * day },
  /** Of those, the results over 16 KiB. A step whose result has gone counts as interrupted. */
  largeResults: { count: 64, ageMs: 7 * day },
  largeResultBytes: 16 * KiB,
  /** For one peer that is off. Further ones are left to the lease. */
  owedCancellations: 10_000,
}

export const intlLimits = {
  /** The arguments of one call. */
  intlChars: 64 * KiB,
  /** A formatter's locales and options. */
  intlSettingsChars: 2 * KiB,
  /** By one thread. The least recently used goes first. */
  keptFormatters: 256,
}

export const bundleLimits = {
  codeBytes: 16 * MiB,
  totalBytes: 256 * MiB,
  files: 1000,
}

export const callLimits = {
  timeoutMs: 10 * second,
}

export const clockLimits = {
  /** For a sleep that has ended. The time is stored as often. */
  checksPerSweep: 20,
  /** Dates that differ by less are taken to agree. */
  agreementMs: 100,
  /** A reading that seems to have been longer on its way shows that a date has jumped. */
  transitMs: second,
  /** On a member's word alone, when this peer's own date has gone back. */
  believedDowntimeMs: 365 * day,
}

export const agentLimits = {
  residents: 200_000,
  /** How long an agent without a chosen name may idle. A named one has no expiry by default. */
  lifetimeMs: 30 * day,
  /** Likewise. */
  hops: 10_000_000,
  ordersAtOnce: 64,
  /** An agent that has been at more peers counts as a guest. */
  visitedPeers: 256,
  /** However much an owner has overspent, they have credit again after this long. */
  longestDebtMs: 10 * minute,
  /** What an agent counts for in its owner's storage, besides its data. */
  recordBytes: 4 * KiB,
  timers: 10_000,
  timerBytes: 16 * MiB,
  /** Open ones, `ask`s included. */
  conversations: 10_000,
  conversationBytes: 16 * MiB,
  /** A conversation's timeout whose turn fails. */
  failedTimeout: { tries: 3, pauseMs: 10 * second },
  /** What `are inspect` lists. */
  inspected: { conversations: 200, partners: 20 },
  jobs: 16,
  childrenPerTurn: 1000,
  setAside: 1000,
  setAsideBytes: 16 * MiB,
  /** All that travels besides the bundle. The other limits keep an agent below this. */
  snapshotBytes: 320 * MiB,
  snapshotValues: 8_000_000,
  checkpointEveryMs: minute,
  /** The home's latest copy of an agent that is away. The pause between two grows with their size. */
  latestCopy: { restMs: second, pauseMs: 3 * second, bytesPerMs: 512, busyFactor: 5 },
  controlTimeoutMs: 10 * second,
  evacuationMs: minute,
}

export const upgradeLimits = {
  /** Of 256 KiB each. */
  chunksPerCall: 12,
  /** How long an agent stays for the next part of its new code. */
  holdMs: 10 * second,
  /** For the turn that is under way, and a thread. */
  waitMs: turnLimits.durationMs + 5 * second,
  answerMs: 2 * turnLimits.durationMs + 15 * second,
}

export const gatewayLimits = {
  /** How long mail from outside is tried. */
  expiryMs: 10 * minute,
  /** Mail on its way out. Beyond these it waits at its senders. */
  waitingForOne: { letters: 1000, bytes: 8 * MiB },
  waitingForAll: { letters: 20_000, bytes: 64 * MiB },
}

export const moveLimits = {
  /** The pause before a peer is offered again an agent that was launched for it. It doubles. */
  placementRetry: { firstMs: 500, longestMs: 10 * minute },
  /** The pause before a peer is offered again the children of an owner who is past its budget there. */
  budgetRetry: { leastMs: 250, longestMs: 10 * second },
  /** How much of that peer's refusal is kept. */
  refusalChars: 1000,
  timeoutMs: 30 * second,
  attempts: 5,
  retryMs: 250,
  transfersPerPeer: 32,
  /** How long a departure waits for mail that is just then going out or coming in. */
  lingerMs: second,
  settleNoticeMs: 200,
  cachedDataBytes: 384 * MiB,
  /** The times of watched traffic are shifted only if the two dates differ by more than this. */
  clockToleranceMs: second,
}

export const mailLimits = {
  expiryMs: 7 * day,
  longestExpiryMs: 30 * day,
  /** From here an inbox takes one message from each sender at a time. */
  crowdedInbox: { letters: 500, bytes: 8 * MiB },
  fullInbox: { letters: 2000, bytes: 16 * MiB },
  /** Failure notices may overfill an inbox up to here, so that an outbox can always drain. */
  overfullInbox: { letters: 100_000, bytes: 48 * MiB },
  /** From here an agent's timers and own calls wait, while its inbox is still served. */
  heavyOutbox: { letters: 10_000, bytes: 16 * MiB },
  /** From here it takes no turns. One turn may not send more than this either. */
  fullOutbox: { letters: 30_000, bytes: 64 * MiB },
  batch: { letters: 256, bytes: 512 * KiB },
  /** The waiting mail that one trip to the sandbox takes along. */
  streak: { letters: 256, bytes: 256 * KiB },
  batchesPerPeer: 16,
  firstRetryMs: 10,
  /** For senders that no inbox will call: those short of credit, and those past `waitingSenders`. */
  crowdedRetryMs: 250,
  /** For one inbox. */
  waitingSenders: 200_000,
  blockedRetryMs: 15 * second,
  filterSenders: 10_000,
  /** The earlier starts of a sender's peer whose letters the filter can still tell as repeats. */
  filterOrigins: 8,
  filterAgeMs: 31 * day,
  /** The longest that a batch may have been on its way. */
  filterMarginMs: 15 * minute,
  /** What the peer itself may have queued for one receiver. */
  deskLetters: 10_000,
  /** An agent's home is behind while this many reports wait for it. */
  reportsBeforeDroppingLogs: { letters: 1000, bytes: 4 * MiB },
  /** What it may still log then, so that one large checkpoint or burst of events hides no error. */
  lateLogs: { letters: 100, bytes: 256 * KiB },
  positionReportDelayMs: 20,
}

export const directoryLimits = {
  visitsBeforeSeeking: 2,
  visits: 8,
  seekTimeoutMs: 2 * second,
  /** How long after a `seek` a peer still looks out for the agent. */
  wantedMs: 2 * second,
  wantedNames: 10_000,
  sightingMs: second,
  inquiryRetryMs: 30 * second,
}

export const retentionLimits = {
  sweepEveryMs: 10 * minute,
  pointers: { count: 100_000, ageMs: 30 * day },
  recoveries: { count: 1000, ageMs: 365 * day },
  /** For launched agents, from when the result is read. Children and scheduled runs have as many again. */
  endedAgents: { count: 10_000, ageMs: 7 * day },
  firstArrivals: { count: 100_000, ageMs: 365 * day },
  unreadResults: { count: 10_000, ageMs: Infinity },
  unusedBundles: { count: 32, ageMs: day },
  events: { count: 100_000, bytes: 64 * MiB },
  logLines: { count: 10_000, bytes: 4 * MiB },
  notices: { count: 10_000, bytes: 4 * MiB },
  noticeChars: 4 * KiB,
  traceEntries: 1000,
  checkpoints: 5,
}

export const configLimits = {
  fileBytes: 256 * KiB,
  pollMs: second,
}

/** For a file that another program has open. */
export const renameLimits = { tries: 40, pauseMs: 50 }

export const backgroundLimits = {
  /** Of `peer.log`. One full file is kept beside it. */
  logBytes: 5 * MiB,
  /** For what reaches that file other than through the peer's log. */
  logCheckMs: minute,
  /** How long `are up --detach` waits for the peer. */
  detachMs: 5 * minute,
  /** How long `are autostart on` does. */
  autostartMs: 10 * second,
  systemCommandMs: 2 * minute,
  /** Between a peer's failure and the system's next try. */
  restartMs: 10 * second,
}

export const apiLimits = {
  requestBytes: 96 * MiB,
}

export const consoleLimits = {
  /** Signed-in browsers, and likewise unused links. */
  sessions: 32,
  ticketMs: 5 * minute,
  sessionIdleMs: day,
  /** The least and the most time between two lines of news. */
  newsMs: 250,
  heartbeatMs: 3 * second,
  pageRows: 500,
  indexIdleMs: 2 * minute,
  downloadBytes: 32 * MiB,
  /** Messages sent from the console, the replies to one, and all their contents together. */
  exchanges: { count: 100, replies: 20, chars: 4 * MiB },
}

export const snifferLimits = {
  /** At one watched peer: from all other members, and from one. */
  watches: 64,
  watchesPerPeer: 8,
  /** For one watch at a watched peer, and from all peers at the watcher's. */
  waiting: 250,
  gathered: 2000,
  contentChars: 1024,
  mandates: 16,
  batchMs: 100,
  waitMs: 5 * second,
  leaseMs: 20 * second,
}

/** For `are-agents/testing`. */
export const testingLimits = {
  /** In simulated time, for a result, a reply or an order. */
  waitMs: hour,
  /** After this many turns with no pause, each takes a millisecond, so that a call can return. */
  timelessTurns: 1000,
  /** So many in one call fail it. */
  restlessTurns: 5000,
  pauseMs: 50,
  /** In real time. */
  stubMs: 10 * second,
}

export const auditLimits = {
  /** For each kind of incident. */
  kept: { count: 5000, bytes: 4 * MiB },
  reasonChars: 1000,
  /** Further incidents of one kind and peer within `burstMs` are only counted. */
  perBurst: 20,
  burstMs: minute,
  sources: 1000,
}
