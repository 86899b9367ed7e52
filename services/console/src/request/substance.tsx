import { type Action, isOpen, type ReviewContext } from '@deedgate/contracts';
import { Braces, Database, Wrench } from 'lucide-react';
import { useState } from 'react';
import { ActionLink, titleOf } from '../content/action-link';
import { changesBetween, expectedChanges, watchedPart } from '../content/changes';
import { Diff } from '../content/diff';
import { Payload } from '../content/payload';
import { Code, Text } from '../content/text';
import { Raw, Value } from '../content/value';
import { useTools } from '../gate/queries';
import { StatusBadge } from '../ui/badges';
import { Section } from '../ui/blocks';
import { Ago } from '../ui/time';
import { Evidence } from './evidence';
import { UndoPlan } from './undo-plan';
import { EVENTS } from './wording';

function Call({ action }: { action: Action }) {
  const [raw, setRaw] = useState(false);
  const description = useTools().find((tool) => tool.name === action.action_type)?.description;
  const toggle = (
    <button className="quiet small" aria-pressed={raw} onClick={() => setRaw(!raw)}>
      <Braces /> JSON
    </button>
  );
  return (
    <Section
      title={isOpen(action.status) && action.kind === 'effect' ? 'What will be sent' : 'What was asked'}
      aside={toggle}
    >
      <div className="card">
        <p className="card-head">
          <Wrench /> <Code>{action.action_type}</Code>{' '}
          {description && (
            <span className="muted">
              <Text>{description}</Text>
            </span>
          )}
        </p>
        {raw ? <Raw value={action.payload} /> : <Payload action={action} />}
      </div>
    </Section>
  );
}

function State({ action }: { action: Action }) {
  const { before, after } = action;
  if (before === undefined) return null;
  const open = isOpen(action.status);
  const changes = after === undefined ? expectedChanges(action) : changesBetween(watchedPart(before, after), after);
  const title =
    after !== undefined
      ? 'What changed'
      : changes.length === 0
        ? 'The resource'
        : open
          ? 'What will change'
          : 'The change that was asked for';
  return (
    <Section title={title}>
      <Diff changes={changes} />
      {before === null ? (
        <p className="card padded muted">It {open ? 'does' : 'did'} not exist yet.</p>
      ) : (
        <details className="card" open={changes.length === 0 && open}>
          <summary className="card-head">
            <Database /> {open ? 'State when last read' : 'State before'}{' '}
            {action.resource && <Code>{action.resource}</Code>}
          </summary>
          <Value value={before} />
        </details>
      )}
    </Section>
  );
}

const Timeline = ({ timeline }: Pick<ReviewContext, 'timeline'>) => (
  <ol className="timeline">
    {timeline.map(({ type, at, actor, round }, index) => (
      <li key={index} className={/^(person|agent):/.test(actor) ? 'strong' : undefined}>
        <span>{EVENTS[type] ?? type}</span>
        <span className="muted">
          <Text>{actor.replace(/^\w+:/, '')}</Text>
          {round !== undefined && round > 1 && ` · round ${round}`} · <Ago at={at} />
        </span>
      </li>
    ))}
  </ol>
);

/** What will change, why, on what evidence, and whether it can be undone. */
export function Substance({ action, context }: { action: Action; context?: ReviewContext }) {
  const { reason, evidence = [], result } = action;
  return (
    <div className="substance">
      <Call action={action} />
      <State action={action} />
      {result !== undefined && (
        <Section title="Result">
          <div className="card">
            <Value value={result} />
          </div>
        </Section>
      )}
      {reason && (
        <Section title="The agent’s reason">
          <blockquote>
            <Text>{reason}</Text>
          </blockquote>
        </Section>
      )}
      {evidence.length > 0 && (
        <Section title="Evidence">
          {evidence.map((reference, index) => (
            <Evidence key={index} reference={reference} />
          ))}
        </Section>
      )}
      {action.reversibility && !action.undoes && (
        <Section title="Undo plan">
          <UndoPlan action={action} />
        </Section>
      )}
      {context && context.related.length > 0 && (
        <Section title="Also open on this resource">
          {context.related.map((other) => (
            <p key={other.id} className="card card-head">
              <ActionLink id={other.id}>
                <Text>{titleOf(other)}</Text>
              </ActionLink>
              <span className="marks">
                <StatusBadge status={other.status} /> <Ago at={other.requested_at} />
              </span>
            </p>
          ))}
        </Section>
      )}
      {context && (
        <Section title="Timeline">
          <Timeline timeline={context.timeline} />
        </Section>
      )}
    </div>
  );
}
