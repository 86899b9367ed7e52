import { ActionKind, auditRoutes, Status } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { titleOf } from '../content/action-link';
import { Code, Text } from '../content/text';
import { gate } from '../gate/client';
import { StatusBadge } from '../ui/badges';
import { Page } from '../ui/blocks';
import { PeriodFilter, SelectFilter, TextFilter, useFilters } from '../ui/filters';
import { sentenceCase } from '../ui/format';
import { Ago } from '../ui/time';
import { DownloadButton, ExplainLink, Results } from './parts';

const TEXT_FILTERS = ['user', 'agent', 'tool', 'resource', 'reviewer'];

export function TrailPage() {
  const { get, oneOf, cursor } = useFilters();
  const filter = {
    ...Object.fromEntries([...TEXT_FILTERS, 'since', 'until'].map((name) => [name, get(name)])),
    status: oneOf('status', Status.options),
    kind: oneOf('kind', ActionKind.options),
  };
  const query = useQuery({
    queryKey: ['trail', filter, cursor],
    queryFn: ({ signal }) => gate.call(auditRoutes.searchTrail, { query: { ...filter, cursor }, signal }),
  });
  const exports = (
    <>
      <DownloadButton file="audit-trail.csv" from={() => gate.stream(auditRoutes.downloadTrailCsv, { query: filter })}>
        CSV
      </DownloadButton>
      <DownloadButton
        file="audit-trail.jsonl"
        from={() => gate.stream(auditRoutes.downloadTrailJsonl, { query: filter })}
      >
        JSON Lines
      </DownloadButton>
    </>
  );
  return (
    <Page
      title="Audit trail"
      about="Everything that agents asked for, newest first. An export holds all that match."
      actions={exports}
    >
      <div className="filters" role="search">
        {TEXT_FILTERS.map((name) => (
          <TextFilter key={name} name={name} />
        ))}
        <SelectFilter name="status" values={Status.options} wording={sentenceCase} />
        <SelectFilter name="kind" values={ActionKind.options} wording={sentenceCase} />
        <PeriodFilter />
      </div>
      <Results
        label="Actions"
        query={query}
        columns={{
          Action: (action) => (
            <ExplainLink id={action.id}>
              <Text>{titleOf(action)}</Text>
            </ExplainLink>
          ),
          Status: ({ status }) => <StatusBadge status={status} />,
          Agent: ({ requested_by }) => <Text>{requested_by}</Text>,
          User: ({ user_id, erased }) => (erased ? <span className="muted">erased</span> : <Text>{user_id}</Text>),
          Resource: ({ resource }) => resource && <Code>{resource}</Code>,
          Reviewers: ({ reviews }) => (
            <Text>{[...new Set(reviews.map((review) => review.reviewer_id))].join(', ')}</Text>
          ),
          Requested: ({ requested_at }) => <Ago at={requested_at} />,
        }}
      />
    </Page>
  );
}
