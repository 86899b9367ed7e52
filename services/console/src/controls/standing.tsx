import { OPERATOR, routes, type StandingApproval } from '@deedgate/contracts';
import { useMutation } from '@tanstack/react-query';
import { Plus } from 'lucide-react';
import { useState } from 'react';
import { Code, Text } from '../content/text';
import { gate } from '../gate/client';
import { useMe, useTools } from '../gate/queries';
import { Field, Options, Section } from '../ui/blocks';
import { FormDialog } from '../ui/dialog';
import { number } from '../ui/format';
import { Failure } from '../ui/loaded';
import { Table } from '../ui/table';
import { TimeLeft } from '../ui/time';
import { AgentField } from './halts';

const GrantDialog = ({ tools, onClose }: { tools: string[]; onClose: () => void }) => (
  <FormDialog
    title="Grant a standing approval"
    submit="Grant"
    onClose={onClose}
    onSubmit={(field) =>
      gate.call(routes.grantStanding, {
        body: {
          tool: field('tool') ?? '',
          agent: field('agent'),
          when: field('when') ?? '',
          max: Number(field('max')),
          expires: field('expires') ?? '',
        },
      })
    }
  >
    <Field label="Tool">
      <select name="tool">
        <Options values={tools} />
      </select>
    </Field>
    <Field label="Condition" hint="A CEL expression, such as args.amount <= 20">
      <input name="when" className="mono" required autoComplete="off" autoCapitalize="off" spellCheck={false} />
    </Field>
    <div className="pair">
      <Field label="At most" hint="Number of actions">
        <input name="max" type="number" min={1} defaultValue={20} required />
      </Field>
      <Field label="Lasts" hint="Such as 8h or 7d">
        <input name="expires" defaultValue="8h" required />
      </Field>
    </div>
    <AgentField />
  </FormDialog>
);

export function Standing({ approvals }: { approvals: StandingApproval[] }) {
  const me = useMe();
  const [granting, setGranting] = useState(false);
  const revoking = useMutation({ mutationFn: (id: string) => gate.call(routes.revokeStanding, { id }) });
  const tools = useTools()
    .filter(({ reversibility, risk }) => reversibility === 'compensatable' && risk !== 'privileged')
    .filter(({ review_role = '' }) => me.roles.includes(review_role))
    .map(({ name }) => name);
  const grant = tools.length > 0 && (
    <button onClick={() => setGranting(true)}>
      <Plus /> Grant…
    </button>
  );
  return (
    <Section title="Standing approvals" aside={grant}>
      <p className="muted">
        A reviewer can approve a class of compensatable effects ahead, bounded by a condition, a count and a time.
      </p>
      <Failure error={revoking.error} />
      {approvals.length === 0 ? (
        <p className="card padded muted">None is in force.</p>
      ) : (
        <Table
          label="Standing approvals in force"
          rows={approvals}
          columns={{
            Tool: ({ tool }) => <Text>{tool}</Text>,
            Condition: ({ when }) => <Code>{when}</Code>,
            Agent: ({ agent = 'any' }) => <Text>{agent}</Text>,
            'At most': ({ max }) => number(max),
            By: ({ granted_by }) => <Text>{granted_by}</Text>,
            Expires: ({ expires_at }) => <TimeLeft until={expires_at} />,
            Withdraw: ({ id, role }) =>
              [role, OPERATOR].some((needed) => me.roles.includes(needed)) && (
                <button disabled={revoking.isPending} onClick={() => revoking.mutate(id)}>
                  Revoke
                </button>
              ),
          }}
        />
      )}
      {granting && <GrantDialog tools={tools} onClose={() => setGranting(false)} />}
    </Section>
  );
}
