import { auditRoutes, CompensationState } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { Text } from '../content/text';
import { gate } from '../gate/client';
import { Page } from '../ui/blocks';
import { SelectFilter, TextFilter, useFilters } from '../ui/filters';
import { sentenceCase } from '../ui/format';
import { Ago } from '../ui/time';
import { CompensationBadge, ExplainLink, Results } from './parts';

export function CompensationPage() {
  const { get, oneOf, cursor } = useFilters();
  const filter = {
    state: oneOf('state', CompensationState.options),
    user: get('user'),
    agent: get('agent'),
    tool: get('tool'),
    cursor,
  };
  const query = useQuery({
    queryKey: ['compensation', filter],
    queryFn: ({ signal }) => gate.call(auditRoutes.listCompensation, { query: filter, signal }),
  });
  return (
    <Page title="Compensation" about="Each effect that succeeded, and whether it can be undone.">
      <div className="filters" role="search">
        <SelectFilter name="state" values={CompensationState.options} wording={sentenceCase} />
        <TextFilter name="user" />
        <TextFilter name="agent" />
        <TextFilter name="tool" />
      </div>
      <Results
        label="Effects"
        query={query}
        columns={{
          Effect: ({ action_id, tool }) => <ExplainLink id={action_id}>{tool}</ExplainLink>,
          State: ({ state }) => <CompensationBadge state={state} />,
          Detail: ({ detail, undo_action_id }) => (
            <span>
              <Text>{detail}</Text> {undo_action_id && <ExplainLink id={undo_action_id}>See the undo</ExplainLink>}
            </span>
          ),
          Reversibility: ({ reversibility }) => reversibility,
          Agent: ({ agent }) => <Text>{agent}</Text>,
          Executed: ({ executed_at }) => <Ago at={executed_at} />,
        }}
      />
    </Page>
  );
}
