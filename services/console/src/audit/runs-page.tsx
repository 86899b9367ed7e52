import { auditRoutes, FAILURE_KINDS } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { Text } from '../content/text';
import { gate } from '../gate/client';
import { traceLink } from '../request/judgement';
import { Badge } from '../ui/badges';
import { Page } from '../ui/blocks';
import { PeriodFilter, SelectFilter, TextFilter, useFilters } from '../ui/filters';
import { sentenceCase } from '../ui/format';
import { Ago } from '../ui/time';
import { Results } from './parts';

const FAILURES = ['any', ...FAILURE_KINDS] as const;

export function RunsPage() {
  const { get, oneOf, cursor } = useFilters();
  const filter = {
    user: get('user'),
    agent: get('agent'),
    failure: oneOf('failure', FAILURES),
    since: get('since'),
    until: get('until'),
    cursor,
  };
  const query = useQuery({
    queryKey: ['runs', filter],
    queryFn: ({ signal }) => gate.call(auditRoutes.listRuns, { query: filter, signal }),
  });
  return (
    <Page title="Runs" about="What each agent did for one task, step by step.">
      <div className="filters" role="search">
        <TextFilter name="user" />
        <TextFilter name="agent" />
        <SelectFilter
          name="failure"
          unset="All runs"
          values={FAILURES}
          wording={(kind) => `${sentenceCase(kind)} failure`}
        />
        <PeriodFilter />
      </div>
      <Results
        label="Run list"
        query={query}
        columns={{
          Run: ({ run_id, agent }) =>
            run_id === null ? (
              <span className="muted">name not known</span>
            ) : (
              <Link to={traceLink(run_id, agent)}>
                <Text>{run_id}</Text>
              </Link>
            ),
          Agent: ({ agent }) => <Text>{agent}</Text>,
          User: ({ user_id }) => <Text>{user_id}</Text>,
          Steps: ({ steps }) => steps,
          Findings: ({ failures, tainted }) => (
            <span className="inline">
              {tainted && <Badge tone="warn">tainted</Badge>}
              {failures.map((kind) => (
                <Badge key={kind} tone="bad">
                  {sentenceCase(kind)}
                </Badge>
              ))}
            </span>
          ),
          'Stop reason': ({ stop_reason }) => <Text>{stop_reason ?? ''}</Text>,
          Started: ({ started_at }) => <Ago at={started_at} />,
        }}
      />
    </Page>
  );
}
