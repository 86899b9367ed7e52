import { type Action, isOpen, type ReviewContext } from '@deedgate/contracts';
import { Braces, Database, Wrench } from 'lucide-react';
import { useState } from 'react';
import { changesBetween, expectedChanges, watchedPart } from '../content/changes';
import { Diff } from '../content/diff';
import { Payload } from '../content/payload';
import { Code, Text } from '../content/text';
import { Raw, Value } from '../content/value';
import { useTools } from '../gate/queries';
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

function Changes({ action }: { action: Action }) {
  const { before, after, status } = action;
  const changes = after === undefined ? expectedChanges(action) : changesBetween(watchedPart(before, after), after);
  const title = after !== undefined ? 'What changed' : isOpen(status) ? 'What will change' : 'The change asked for';
  return (
    changes.length > 0 && (
      <Section title={title}>
        <Diff changes={changes} />
      </Section>
    )
  );
}

function State({ action }: { action: Action }) {
  const { before, resource } = action;
  if (before === undefined) return null;
  const open = isOpen(action.status);
  return (
    <Section title="The resource">
      {before === null ? (
        <p className="card padded muted">It {open ? 'does' : 'did'} not exist yet.</p>
      ) : (
        <details className="card" open={open && expectedChanges(action).length === 0}>
          <summary className="card-head">
            <Database /> {open ? 'State when last read' : 'State before'} {resource && <Code>{resource}</Code>}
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
      <Changes action={action} />
      <Call action={action} />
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
      <State action={action} />
      {action.reversibility && !action.undoes && (
        <Section title="Undo plan">
          <UndoPlan action={action} />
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
