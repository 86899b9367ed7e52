import { type Action, visibleText } from '@deedgate/contracts';
import { memo, useEffect, useRef } from 'react';
import { Link } from 'react-router';
import { titleOf } from '../content/action-link';
import { Text } from '../content/text';
import { approvalCount } from '../decide/abilities';
import { Badge, ReversibilityBadge, StatusBadge } from '../ui/badges';
import { Ago, TimeLeft } from '../ui/time';

interface RowProps {
  action: Action;
  search: string;
  current: boolean;
  /** Undefined where it cannot be part of a bulk decision. */
  selected?: boolean;
  onSelect: (id: string) => void;
}

export const Row = memo(function Row({ action, search, current, selected, onSelect }: RowProps) {
  const row = useRef<HTMLLIElement>(null);
  useEffect(() => void (current && row.current?.scrollIntoView({ block: 'nearest' })), [current]);
  const { id, status, reversibility, expires_at, user_id } = action;
  const title = titleOf(action);
  const { given, needed } = approvalCount(action);
  const reviewing = status === 'awaiting_review';
  return (
    <li ref={row} className={current ? 'row current' : 'row'}>
      {selected !== undefined && (
        <label>
          <input
            type="checkbox"
            aria-label={`Select ${visibleText(title)}`}
            checked={selected}
            onChange={() => onSelect(id)}
          />
        </label>
      )}
      <Link to={{ pathname: `/actions/${id}`, search }} aria-current={current || undefined}>
        <span className="row-line">
          <strong className="clipped">
            <Text>{title}</Text>
          </strong>
          <Ago at={action.requested_at} suffix="" />
        </span>
        <span className="clipped muted">
          <Text>{action.requested_by}</Text>
          {user_id && (
            <>
              {' '}
              for <Text>{user_id}</Text>
            </>
          )}
        </span>
        <span className="row-line">
          <span className="inline">
            {!reviewing && <StatusBadge status={status} />}
            {action.task !== undefined ? (
              <Badge tone="accent">manual undo</Badge>
            ) : (
              reversibility && <ReversibilityBadge value={reversibility} />
            )}
            {action.risk === 'privileged' && <Badge tone="bad">privileged</Badge>}
            {reviewing && action.repeats && <Badge tone="warn">repeat</Badge>}
            {reviewing && needed > 1 && <Badge>{`${given} of ${needed}`}</Badge>}
          </span>
          {expires_at && status !== 'expired' && <TimeLeft until={expires_at} />}
        </span>
      </Link>
    </li>
  );
});
