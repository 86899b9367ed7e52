import { type AuditEvent, auditRoutes, type Explanation } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { Link, useParams } from 'react-router';
import { titleOf } from '../content/action-link';
import { Code, Text } from '../content/text';
import { Raw } from '../content/value';
import { gate } from '../gate/client';
import { traceLink } from '../request/judgement';
import { Badge, StatusBadge } from '../ui/badges';
import { Page, Section } from '../ui/blocks';
import { Loaded } from '../ui/loaded';
import { Moment } from '../ui/time';
import { CompensationBadge, DownloadButton } from './parts';

const TOPICS: Record<Explanation['story'][number]['topic'], string> = {
  request: 'Who asked',
  input: 'For what',
  evidence: 'On what evidence',
  rules: 'Under which rules',
  approval: 'Who allowed it',
  before: 'State before',
  result: 'What happened',
  undo: 'Undo',
};

const Event = ({ event }: { event: AuditEvent }) => (
  <details>
    <summary className="card-head">
      <Code>{event.type}</Code> <Text>{event.actor}</Text> {event.erased && <Badge>content erased</Badge>}
      <span className="marks">
        <Moment at={event.occurred_at} />
      </span>
    </summary>
    <Raw value={event} />
  </details>
);

const Story = ({ story }: Pick<Explanation, 'story'>) => (
  <dl className="card fields story">
    {story.map(({ topic, lines }) => (
      <div key={topic}>
        <dt>{TOPICS[topic]}</dt>
        <dd>
          {lines.map((line, index) => (
            <p key={index}>
              <Text>{line}</Text>
            </p>
          ))}
        </dd>
      </div>
    ))}
  </dl>
);

export function ExplainPage() {
  const { id = '' } = useParams();
  const explanation = useQuery({ queryKey: ['explain', id], queryFn: () => gate.call(auditRoutes.explain, { id }) });
  const history = useQuery({ queryKey: ['history', id], queryFn: () => gate.call(auditRoutes.getHistory, { id }) });
  const { action, compensation } = explanation.data ?? {};
  const about = action && (
    <span className="inline">
      <StatusBadge status={action.status} />{' '}
      {compensation && compensation.state !== 'undone' && <CompensationBadge state={compensation.state} />}
      <span className="mode">Mode: {action.boundary}</span> <Code>{action.id}</Code>
    </span>
  );
  const actions = action && (
    <>
      <Link className="button" to={`/actions/${action.id}`}>
        Open the request
      </Link>
      {action.run_id && (
        <Link className="button" to={traceLink(action.run_id, action.requested_by)}>
          Open the run
        </Link>
      )}
      <DownloadButton file={`${action.id}.receipt.json`} from={() => gate.stream(auditRoutes.getReceipt, { id })}>
        Receipt
      </DownloadButton>
    </>
  );
  return (
    <Page title={<Text>{action ? titleOf(action) : 'Explain an action'}</Text>} about={about} actions={actions}>
      <Loaded query={explanation}>
        {({ story }) => (
          <>
            <Story story={story} />
            <Section title="Events in the log">
              <Loaded query={history}>
                {({ events }) => (
                  <div className="card events">
                    {events.map((event) => (
                      <Event key={event.id} event={event} />
                    ))}
                  </div>
                )}
              </Loaded>
            </Section>
          </>
        )}
      </Loaded>
    </Page>
  );
}
