import type { VNode } from 'preact'
import { snifferLimits } from '../../../../../limits.ts'
import { Gaps } from '../../parts/cut.tsx'
import { Card, Facts, Value } from '../../parts/layout.tsx'
import { AgentLink } from '../../parts/links.tsx'
import { Empty } from '../../parts/states.tsx'
import { linkTo } from '../../route.ts'
import { counted, timeOf } from '../../wording.ts'
import type { Recorded } from './recording.ts'

export function Details({ chosen }: { chosen: Recorded }): VNode {
  const { from, to, at } = chosen
  if (chosen.kind !== 'message') {
    const { agent, hop } = chosen
    const { port, refusal } =
      chosen.kind === 'port' ? chosen : { port: 'A hop', refusal: undefined }
    return (
      <Card title={port}>
        <Facts
          facts={{
            Agent: <AgentLink agent={agent} />,
            ...{ Hop: hop, From: from, To: to, Time: timeOf(at), Refusal: refusal },
          }}
        />
      </Card>
    )
  }
  const { performative, peer, conversationId, protocol, ontology, content, contentChars } = chosen
  const follow = conversationId && (
    <a href={linkTo('sniffer', '', { conversation: conversationId })}>Only this conversation</a>
  )
  const isCut = content !== undefined && content.length >= snifferLimits.contentChars
  return (
    <Card title={performative} aside={follow}>
      <Facts
        facts={{
          ...{ From: from, To: to, Delivered: `${timeOf(at)} at ${peer}` },
          ...{ Conversation: conversationId, Protocol: protocol, Ontology: ontology },
          Length: counted(contentChars, 'character'),
        }}
      />
      {content === undefined ? (
        <Empty>Neither agent is yours, so the content is not shown.</Empty>
      ) : (
        <Value value={isCut ? `${content}…` : content} />
      )}
      <Gaps
        gaps={[
          isCut &&
            `Only the first ${counted(snifferLimits.contentChars, 'character')} are recorded. To see the rest, have the agent emit the message.`,
        ]}
      />
    </Card>
  )
}
