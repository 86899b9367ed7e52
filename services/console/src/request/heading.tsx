import { type Action, awaitsPerson } from '@deedgate/contracts';
import { ShieldAlert } from 'lucide-react';
import { titleOf } from '../content/action-link';
import { Text } from '../content/text';
import { Badge, ReversibilityBadge, StatusBadge } from '../ui/badges';
import { Ago, TimeLeft } from '../ui/time';
import { boundaryMeaning, GATE_LEVEL_MEANS, REVERSIBILITY_MEANS, RISK_MEANS } from './wording';

function Stakes({ action }: { action: Action }) {
  const { risk, reversibility, gate_level } = action;
  return (
    <div className="card stakes">
      <p className="card-head">
        <span className="mode">Mode: {action.boundary}</span> {boundaryMeaning(action)}
      </p>
      {risk && reversibility && gate_level && (
        <dl>
          <div>
            <dt>{REVERSIBILITY_MEANS[reversibility]}</dt>
            <dd>
              <ReversibilityBadge value={reversibility} />
            </dd>
          </div>
          <div>
            <dt>{RISK_MEANS[risk]}</dt>
            <dd>
              {risk === 'privileged' ? (
                <Badge tone="bad" icon={ShieldAlert}>
                  {risk}
                </Badge>
              ) : (
                <Badge>{risk}</Badge>
              )}
            </dd>
          </div>
          <div>
            <dt>
              {gate_level === 'policy-gated' && action.why?.length
                ? 'Needs a person this time'
                : GATE_LEVEL_MEANS[gate_level]}
            </dt>
            <dd>
              <Badge>{gate_level}</Badge>
            </dd>
          </div>
        </dl>
      )}
    </div>
  );
}

export function Heading({ action }: { action: Action }) {
  const { expires_at, user_id } = action;
  return (
    <>
      <header className="request-head">
        <h1>
          <Text>{titleOf(action)}</Text>
        </h1>
        <p className="inline muted">
          <StatusBadge status={action.status} />
          <span>
            <strong>
              <Text>{action.requested_by}</Text>
            </strong>{' '}
            asked{' '}
            {user_id && (
              <>
                on behalf of{' '}
                <strong>
                  <Text>{user_id}</Text>
                </strong>
              </>
            )}{' '}
            <Ago at={action.requested_at} />
            {expires_at && awaitsPerson(action.status) && (
              <>
                {' '}
                · <TimeLeft until={expires_at} />
              </>
            )}
            {action.round > 1 && ` · round ${action.round}`}
          </span>
        </p>
      </header>
      <Stakes action={action} />
    </>
  );
}
