import { type Halt, type HaltScope, OPERATOR } from '@deedgate/contracts';
import { CircleCheck, OctagonPause } from 'lucide-react';
import { useState } from 'react';
import { Text } from '../content/text';
import { gate } from '../gate/client';
import { useMe, useTools } from '../gate/queries';
import { Field, Options, Section } from '../ui/blocks';
import { FormDialog } from '../ui/dialog';
import { Table } from '../ui/table';
import { Ago } from '../ui/time';

export const scopeOf = ({ agent, tool }: HaltScope) => `${tool ?? 'all effects'}${agent ? ` by ${agent}` : ''}`;

export const AgentField = () => (
  <Field label="Agent" hint="Its exact name. Left empty, every agent.">
    <input name="agent" autoComplete="off" autoCapitalize="off" />
  </Field>
);

function HaltDialog({ onClose }: { onClose: () => void }) {
  const tools = useTools().filter(({ kind }) => kind === 'effect');
  return (
    <FormDialog
      title="Halt effects"
      submit="Halt"
      danger
      onClose={onClose}
      onSubmit={(field) => gate.halt({ reason: field('reason') ?? '', agent: field('agent'), tool: field('tool') })}
    >
      <Field label="Reason">
        <input name="reason" required autoComplete="off" />
      </Field>
      <Field label="Tool">
        <select name="tool">
          <option value="">Every tool</option>
          <Options values={tools.map(({ name }) => name)} />
        </select>
      </Field>
      <AgentField />
    </FormDialog>
  );
}

export function Halts({ halts }: { halts: Halt[] }) {
  const operator = useMe().roles.includes(OPERATOR);
  const [halting, setHalting] = useState(false);
  const [resuming, setResuming] = useState<Halt>();
  const start = operator && (
    <button className="negative" onClick={() => setHalting(true)}>
      <OctagonPause /> Halt…
    </button>
  );
  return (
    <Section title="Halts" aside={start}>
      <p className="muted">A halt holds approved effects until an operator resumes. Reads and reviews go on.</p>
      {halts.length === 0 ? (
        <p className="card padded inline">
          <CircleCheck className="positive" /> Nothing is halted.
        </p>
      ) : (
        <Table
          label="Halts in force"
          rows={halts}
          columns={{
            Holds: (halt) => <Text>{scopeOf(halt)}</Text>,
            Reason: ({ reason = '' }) => <Text>{reason}</Text>,
            By: ({ by }) => <Text>{by.replace(/^person:/, '')}</Text>,
            Since: ({ at }) => <Ago at={at} />,
            ...(operator && { Lift: (halt: Halt) => <button onClick={() => setResuming(halt)}>Resume…</button> }),
          }}
        />
      )}
      {halting && <HaltDialog onClose={() => setHalting(false)} />}
      {resuming && (
        <FormDialog
          title="Resume effects"
          submit="Resume"
          onClose={() => setResuming(undefined)}
          onSubmit={(field) => gate.resume({ agent: resuming.agent, tool: resuming.tool, reason: field('reason') })}
        >
          <p>
            This lifts the halt on <Text>{scopeOf(resuming)}</Text>. What it holds runs at once.
          </p>
          <Field label="Reason (optional)">
            <input name="reason" autoComplete="off" />
          </Field>
        </FormDialog>
      )}
    </Section>
  );
}
