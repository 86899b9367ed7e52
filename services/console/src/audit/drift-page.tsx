import { auditRoutes, type Drift } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { CircleCheck } from 'lucide-react';
import { Code, Text } from '../content/text';
import { gate } from '../gate/client';
import { Badge } from '../ui/badges';
import { Page, Section } from '../ui/blocks';
import { number } from '../ui/format';
import { Loaded } from '../ui/loaded';
import { Table } from '../ui/table';
import { Ago } from '../ui/time';
import { ExplainLink } from './parts';

const None = ({ children }: { children: string }) => (
  <p className="card padded inline">
    <CircleCheck className="positive" /> {children}
  </p>
);

const Findings = ({ above_ceiling, lowered }: Drift) => (
  <>
    <Section title="Agents that asked above their ceiling">
      {above_ceiling.length === 0 ? (
        <None>Every agent has kept within its boundary.</None>
      ) : (
        <Table
          label="Requests above a ceiling"
          rows={above_ceiling}
          columns={{
            Agent: ({ agent }) => <Text>{agent}</Text>,
            Tool: ({ tool }) => <Code>{tool}</Code>,
            Ceiling: ({ ceiling }) => <Badge>{ceiling}</Badge>,
            Asked: ({ asked }) => <Badge tone="bad">{asked}</Badge>,
            Times: ({ count }) => number(count),
            First: ({ first_at }) => <Ago at={first_at} />,
            Latest: ({ last_at, last_action_id }) => (
              <ExplainLink id={last_action_id}>
                <Ago at={last_at} />
              </ExplainLink>
            ),
          }}
        />
      )}
    </Section>
    <Section title="Rulebooks that lowered a gate level">
      {lowered.length === 0 ? (
        <None>No rulebook has lowered a tool’s gate level.</None>
      ) : (
        <Table
          label="Lowered gate levels"
          rows={lowered}
          columns={{
            Tool: ({ tool }) => <Code>{tool}</Code>,
            From: ({ from }) => <Badge>{from}</Badge>,
            To: ({ to }) => <Badge tone="warn">{to}</Badge>,
            Rulebook: ({ policy_version }) => <Code>{policy_version}</Code>,
            'Applied by': ({ applied_by }) => <Text>{applied_by}</Text>,
            When: ({ at }) => <Ago at={at} />,
          }}
        />
      )}
    </Section>
  </>
);

export const DriftPage = () => (
  <Page title="Boundary drift" about="Where agents or rules have reached for more than they had.">
    <Loaded query={useQuery({ queryKey: ['drift'], queryFn: () => gate.call(auditRoutes.getDrift) })}>
      {(drift) => <Findings {...drift} />}
    </Loaded>
  </Page>
);
