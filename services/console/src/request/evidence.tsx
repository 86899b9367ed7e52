import { type Reference, SUPPORT_RESULT, SupportResult } from '@deedgate/contracts';
import { FileSearch, Link2, Sparkles, TriangleAlert } from 'lucide-react';
import { useState } from 'react';
import { shortened } from '../content/action-link';
import { Code, Text } from '../content/text';
import { Value } from '../content/value';
import { Badge, StatusBadge } from '../ui/badges';
import { Ago } from '../ui/time';

const ARGUMENT_CHARACTERS = 120;
const CONFIDENCE_TONES = { low: 'bad', medium: 'warn', high: 'good' } as const;

const Marks = ({ reference: { tainted, status, requested_at } }: { reference: Reference }) => (
  <span className="marks">
    {tainted && (
      <Badge tone="warn" icon={TriangleAlert}>
        untrusted source
      </Badge>
    )}
    {status && status !== 'succeeded' && status !== 'recorded' && <StatusBadge status={status} />}
    {requested_at && <Ago at={requested_at} />}
  </span>
);

/** One thing that the agent cited. */
export function Evidence({ reference }: { reference: Reference }) {
  const { ref, action_type, payload, result } = reference;
  const [open, setOpen] = useState(false);
  if (!action_type) {
    return (
      <p className="card card-head">
        <Link2 /> <Code>{ref}</Code> <span className="marks">Outside reference, not checked</span>
      </p>
    );
  }
  if (reference.omitted || reference.withheld) {
    return (
      <p className="card card-head">
        <FileSearch /> <Code>{`${action_type} ${ref}`}</Code>{' '}
        {reference.withheld ? 'Of another agent and user, so not shown to you' : 'Too large to show with the rest'}
        <Marks reference={reference} />
      </p>
    );
  }
  const support = action_type === SUPPORT_RESULT ? SupportResult.safeParse(payload).data : undefined;
  if (support) {
    return (
      <div className="card">
        <p className="card-head">
          <Sparkles /> <Text>{`Summary by ${reference.requested_by}`}</Text>
          <Badge tone={CONFIDENCE_TONES[support.confidence]}>{support.confidence} confidence</Badge>
          <Marks reference={reference} />
        </p>
        <div className="padded stack">
          <Text>{support.summary}</Text>
          {support.suggestions.length > 0 && (
            <ul className="bullets muted">
              {support.suggestions.map((suggestion, index) => (
                <li key={index}>
                  <Text>{suggestion}</Text>
                </li>
              ))}
            </ul>
          )}
        </div>
      </div>
    );
  }
  return (
    <details className="card" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="card-head">
        <FileSearch /> <Code>{`${action_type} ${shortened(JSON.stringify(payload ?? {}), ARGUMENT_CHARACTERS)}`}</Code>
        <Marks reference={reference} />
      </summary>
      {open && <Value value={{ arguments: payload ?? {}, ...(result !== undefined && { result }) }} />}
    </details>
  );
}
