import { auditRoutes, type ReviewFigures, type ReviewHealth } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { Activity } from 'lucide-react';
import { Text } from '../content/text';
import { gate } from '../gate/client';
import { Badge } from '../ui/badges';
import { Empty, Page, Section } from '../ui/blocks';
import { PeriodFilter, SelectFilter, useFilters } from '../ui/filters';
import { lasting, number } from '../ui/format';
import { Loaded } from '../ui/loaded';
import { Table } from '../ui/table';
import { Ago } from '../ui/time';
import { ColumnChart } from './column-chart';
import { ExplainLink, Figures } from './parts';

const DAY_MS = 86_400_000;
const DAYS_CHARTED = 14;

const percent = (rate: number | null) => (rate === null ? '–' : `${Math.round(rate * 100)}%`);
const time = (ms: number | null) => (ms === null ? '–' : lasting(ms));

const FIGURE_COLUMNS = {
  Decisions: ({ decisions }: ReviewFigures) => number(decisions),
  'Approval rate': ({ approval_rate }: ReviewFigures) => percent(approval_rate),
  'Median time': ({ median_ms }: ReviewFigures) => time(median_ms),
  '90th percentile': ({ p90_ms }: ReviewFigures) => time(p90_ms),
  'Too quick': ({ too_quick }: ReviewFigures) => (too_quick > 0 ? <Badge tone="warn">{number(too_quick)}</Badge> : '0'),
};

/** The days up to the last with a decision, with the quiet ones among them. */
function daysOf({ by_day }: ReviewHealth) {
  const last = Math.max(...by_day.map(({ day }) => Date.parse(day)));
  return Array.from({ length: DAYS_CHARTED }, (_, index) => {
    const date = new Date(last - (DAYS_CHARTED - 1 - index) * DAY_MS);
    const {
      approved = 0,
      rejected = 0,
      too_quick = 0,
    } = by_day.find(({ day }) => Date.parse(day) === date.getTime()) ?? {};
    const label = date.toLocaleDateString('en', { month: 'short', day: 'numeric', timeZone: 'UTC' });
    return { label, values: [approved - too_quick, too_quick, rejected] };
  });
}

const Charts = ({ health }: { health: ReviewHealth }) => (
  <div className="pair">
    <ColumnChart
      title="Decisions by day"
      series={[
        { name: 'Approved', tone: 'accent' },
        { name: 'Too quick', tone: 'warn' },
        { name: 'Rejected', tone: 'neutral' },
      ]}
      columns={daysOf(health)}
    />
    <ColumnChart
      title="Time to decide"
      series={[{ name: 'Decisions', tone: 'accent' }]}
      columns={health.time_to_decide.map(({ up_to_ms, decisions }) => ({
        label: up_to_ms === null ? 'longer' : `≤${lasting(up_to_ms)}`,
        values: [decisions],
      }))}
    />
  </div>
);

function Report({ health }: { health: ReviewHealth }) {
  const { overall, quick_approvals } = health;
  const figures = (
    <Figures
      values={{
        Decisions: number(overall.decisions),
        'Approval rate': percent(overall.approval_rate),
        'Median time to decide': time(overall.median_ms),
        [`Approved within ${lasting(health.quick_ms)}`]: number(overall.too_quick),
        'Expired undecided': number(health.expired),
      }}
    />
  );
  if (overall.decisions === 0)
    return (
      <>
        {figures}
        <Empty icon={Activity} title="No person decided anything in this period" />
      </>
    );
  return (
    <>
      {figures}
      <Charts health={health} />
      <Section title="By reviewer">
        <Table
          label="Figures by reviewer"
          rows={health.by_reviewer}
          columns={{ Reviewer: ({ reviewer }) => <Text>{reviewer}</Text>, ...FIGURE_COLUMNS }}
        />
      </Section>
      <Section title="By tool">
        <Table
          label="Figures by tool"
          rows={health.by_tool}
          columns={{ Tool: ({ tool }) => tool, ...FIGURE_COLUMNS }}
        />
      </Section>
      {quick_approvals.length > 0 && (
        <Section title="Latest approvals too quick to have been read">
          <Table
            label="Quick approvals"
            rows={quick_approvals}
            columns={{
              Action: ({ action_id, tool }) => <ExplainLink id={action_id}>{tool}</ExplainLink>,
              Reviewer: ({ reviewer }) => <Text>{reviewer}</Text>,
              Took: ({ ms }) => lasting(ms),
              When: ({ at }) => <Ago at={at} />,
            }}
          />
        </Section>
      )}
    </>
  );
}

export function HealthPage() {
  const { get } = useFilters();
  const filter = { since: get('since'), until: get('until'), quick: get('quick') };
  const query = useQuery({
    queryKey: ['health', filter],
    queryFn: ({ signal }) => gate.call(auditRoutes.getReviewHealth, { query: filter, signal }),
  });
  return (
    <Page title="Review health" about="Whether review is still a real check. Only the votes of people count here.">
      <div className="filters" role="search">
        <PeriodFilter />
        <SelectFilter
          name="quick"
          unset="Too quick: within 5s"
          values={['2s', '10s', '30s', '1m']}
          wording={(limit) => `Too quick: within ${limit}`}
        />
      </div>
      <Loaded query={query}>{(health) => <Report health={health} />}</Loaded>
    </Page>
  );
}
