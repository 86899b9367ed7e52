import type { ToolCall } from '@deedgate/contracts';
import { Code, Text } from '../content/text';
import { Raw } from '../content/value';
import { STATUS_LOOKS, StatusBadge } from '../ui/badges';
import { Facts } from '../ui/blocks';
import { lasting } from '../ui/format';
import { ExplainLink } from './parts';

/** Each call as a bar on the run's own clock. The hatched part of a bar was spent waiting for a person. */
export function Waterfall({ calls }: { calls: ToolCall[] }) {
  const startOf = (call: ToolCall) => Date.parse(call.requested_at);
  const start = Math.min(...calls.map(startOf));
  const end = Math.max(start + 1, ...calls.map((call) => startOf(call) + (call.latency_ms ?? 0)));
  const share = (ms: number, whole = end - start) => `${(ms / Math.max(whole, 1)) * 100}%`;
  return (
    <div className="card events">
      {calls.map((call) => {
        const { latency_ms, review_ms = 0 } = call;
        const bar = { left: share(startOf(call) - start), width: share(latency_ms ?? end - startOf(call)) };
        return (
          <details key={call.action_id}>
            <summary className="card-head call">
              <Code>{call.tool}</Code>
              <span>
                <StatusBadge status={call.status} />
              </span>
              <span className="track" aria-hidden>
                <i className={STATUS_LOOKS[call.status].tone} style={bar}>
                  <i
                    className="hatched"
                    style={{ width: latency_ms === null ? '100%' : share(review_ms, latency_ms) }}
                  />
                </i>
              </span>
              <span className="marks">{latency_ms === null ? 'open' : lasting(latency_ms)}</span>
            </summary>
            <div className="padded">
              <Facts
                rows={{
                  Arguments: call.omitted ? 'Too large to show with the rest' : <Raw value={call.arguments} />,
                  Authorized: call.authorized ? 'Yes' : 'No',
                  Result: <Text>{call.result_summary}</Text>,
                  Review: review_ms > 0 && `Waited ${lasting(review_ms)} for a person`,
                  Action: <ExplainLink id={call.action_id}>Explain this call</ExplainLink>,
                }}
              />
            </div>
          </details>
        );
      })}
    </div>
  );
}
