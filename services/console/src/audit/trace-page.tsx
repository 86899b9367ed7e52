import {
  auditRoutes,
  type Failure as RunFailure,
  FAILURE_KINDS,
  FailureKind,
  type Json,
  type RunTrace,
} from '@deedgate/contracts';
import type { BodyOf } from '@deedgate/sdk';
import { useMutation, useQuery } from '@tanstack/react-query';
import { Tag } from 'lucide-react';
import { useState } from 'react';
import { Text } from '../content/text';
import { Value } from '../content/value';
import { gate } from '../gate/client';
import { Badge } from '../ui/badges';
import { Field, Notice, Options, Page, Section } from '../ui/blocks';
import { FormDialog } from '../ui/dialog';
import { useFilters } from '../ui/filters';
import { number, sentenceCase } from '../ui/format';
import { Failure, Loaded } from '../ui/loaded';
import { Table } from '../ui/table';
import { Figures } from './parts';
import { Waterfall } from './waterfall';

const label = ({ run_id, agent }: RunTrace, body: BodyOf<typeof auditRoutes.labelRun>) =>
  gate.call(auditRoutes.labelRun, { id: run_id, query: { agent }, body });

function stepName({ tool_calls }: RunTrace, id: string | undefined) {
  const index = tool_calls.findIndex((call) => call.action_id === id);
  return index < 0 ? 'The whole run' : `${index + 1}. ${tool_calls[index]?.tool}`;
}

const LabelDialog = ({ trace, onClose }: { trace: RunTrace; onClose: () => void }) => (
  <FormDialog
    title="Label a failure"
    submit="Add label"
    onClose={onClose}
    onSubmit={(field) =>
      label(trace, { kind: FailureKind.parse(field('kind')), action_id: field('step'), note: field('note') })
    }
  >
    <Field label="Kind">
      <select name="kind">
        <Options values={FAILURE_KINDS} name={sentenceCase} />
      </select>
    </Field>
    <Field label="Step">
      <select name="step">
        <Options values={['', ...trace.tool_calls.map((call) => call.action_id)]} name={(id) => stepName(trace, id)} />
      </select>
    </Field>
    <Field label="Note (optional)">
      <textarea name="note" rows={2} />
    </Field>
  </FormDialog>
);

function Failures({ trace }: { trace: RunTrace }) {
  const [labelling, setLabelling] = useState(false);
  const removal = useMutation({
    mutationFn: ({ kind, action_id }: RunFailure) => label(trace, { kind, action_id, remove: true }),
  });
  const add = (
    <button onClick={() => setLabelling(true)}>
      <Tag /> Label a failure…
    </button>
  );
  return (
    <Section title="Failures" aside={add}>
      <Failure error={removal.error} />
      {trace.failures.length === 0 ? (
        <p className="card padded muted">
          The log shows none. A wrong answer or a wrong choice of tool needs a person’s label.
        </p>
      ) : (
        <Table
          label="Failures of this run"
          rows={trace.failures}
          columns={{
            Kind: ({ kind }) => <Badge tone="bad">{sentenceCase(kind)}</Badge>,
            Step: ({ action_id }) => stepName(trace, action_id),
            Detail: ({ detail }) => <Text>{detail}</Text>,
            Source: (failure) =>
              failure.labelled_by ? (
                <span className="inline">
                  <Text>{failure.labelled_by}</Text>
                  <button className="link" onClick={() => removal.mutate(failure)}>
                    Remove
                  </button>
                </span>
              ) : (
                'The log'
              ),
          }}
        />
      )}
      {labelling && <LabelDialog trace={trace} onClose={() => setLabelling(false)} />}
    </Section>
  );
}

const Said = ({ title, value }: { title: string; value: Json }) =>
  value !== null && (
    <Section title={title}>
      <div className="card">
        <Value value={value} />
      </div>
    </Section>
  );

const Trace = ({ trace }: { trace: RunTrace }) => (
  <>
    <Figures
      values={{
        Steps: trace.tool_calls.length,
        Model: <Text>{trace.model ?? '–'}</Text>,
        'Tokens in / out': trace.cost
          ? `${number(trace.cost.input_tokens)} / ${number(trace.cost.output_tokens)}`
          : '–',
        'Stop reason': <Text>{trace.stop_reason ?? '–'}</Text>,
      }}
    />
    {trace.tainted && (
      <Notice
        tone="warn"
        title="This run read content that outsiders wrote. From then on, its effects needed a person."
      />
    )}
    <Said title="Input" value={trace.input} />
    {trace.tool_calls.length > 0 && (
      <Section
        title="Timeline"
        aside={
          <span className="legend">
            <i className="neutral">
              <i className="hatched" />
            </i>{' '}
            Waiting for a person
          </span>
        }
      >
        <Waterfall calls={trace.tool_calls} />
      </Section>
    )}
    <Said title="Final answer" value={trace.final_answer} />
    <Failures trace={trace} />
  </>
);

export function TracePage() {
  const { get } = useFilters();
  const [id = '', agent] = [get('run'), get('agent')];
  const query = useQuery({
    queryKey: ['trace', id, agent],
    queryFn: () => gate.call(auditRoutes.getTrace, { id, query: { agent } }),
  });
  const about = query.data && (
    <>
      <Text>{query.data.agent}</Text> for <Text>{query.data.user_id || 'no user'}</Text>
    </>
  );
  return (
    <Page
      title={
        <>
          Run <Text>{id}</Text>
        </>
      }
      about={about}
    >
      <Loaded query={query}>{(trace) => <Trace trace={trace} />}</Loaded>
    </Page>
  );
}
