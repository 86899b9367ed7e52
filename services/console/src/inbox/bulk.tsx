import type { Action } from '@deedgate/contracts';
import { useCallback, useState } from 'react';
import { titleOf } from '../content/action-link';
import { expectedChanges } from '../content/changes';
import { Diff } from '../content/diff';
import { Payload } from '../content/payload';
import { Text } from '../content/text';
import { mayApproveInBulk } from '../decide/abilities';
import { ReasonField, reasonIn } from '../decide/dialogs';
import { gate } from '../gate/client';
import { useMe } from '../gate/queries';
import { Evidence } from '../request/evidence';
import { EasilyMissed } from '../request/notices';
import { ReversibilityBadge } from '../ui/badges';
import { FormDialog } from '../ui/dialog';
import { counted } from '../ui/format';
import { Failure } from '../ui/loaded';

const Item = ({ action, refusal }: { action: Action; refusal?: Error }) => (
  <li className="stack">
    <p className="inline">
      <strong>
        <Text>{titleOf(action)}</Text>
      </strong>
      {action.reversibility && <ReversibilityBadge value={action.reversibility} />}
    </p>
    <p className="muted">
      <Text>{action.requested_by}</Text> for <Text>{action.user_id || 'no user'}</Text>.{' '}
      <Text>{action.why?.map(({ message }) => message).join(' ') ?? ''}</Text>
    </p>
    <Failure error={refusal} />
    <EasilyMissed action={action} />
    <div className="card">
      <Payload action={action} />
    </div>
    <Diff changes={expectedChanges(action)} />
    {action.reason && (
      <blockquote>
        <Text>{action.reason}</Text>
      </blockquote>
    )}
    {action.evidence?.map((reference, index) => (
      <Evidence key={index} reference={reference} />
    ))}
  </li>
);

interface Batch {
  approving: boolean;
  /** As they were when the dialog opened: what it shows, and whose digests it quotes. */
  actions: Action[];
}

function BulkDialog({ approving, actions, onClose }: Batch & { onClose: () => void }) {
  const [refusals, setRefusals] = useState<Map<string, Error>>();
  const [reachedEnd, setReachedEnd] = useState(false);
  const watchEnd = useCallback((end: HTMLElement | null) => {
    const observer = new IntersectionObserver(
      (entries) => entries.some((entry) => entry.isIntersecting) && setReachedEnd(true),
    );
    if (end) observer.observe(end);
    return () => observer.disconnect();
  }, []);
  const unread = approving && !reachedEnd;
  const left = actions.filter(({ id }) => !refusals || refusals.has(id));
  const decideAll = async (comment?: string) => {
    const refused = new Map<string, Error>();
    for (const action of left) {
      const decision = approving ? gate.approve(action) : gate.reject(action, { comment });
      await decision.catch((error: Error) => refused.set(action.id, error));
    }
    if (refused.size === 0) return;
    setRefusals(refused);
    throw new Error(`${actions.length - refused.size} of ${actions.length} were decided. Those above were not.`);
  };
  const command = `${approving ? 'Approve' : 'Reject'} ${counted(left.length, 'request')}`;
  return (
    <FormDialog
      title={command}
      submit={unread ? 'Scroll to the end to approve' : command}
      disabled={unread}
      danger={!approving}
      wide
      onClose={onClose}
      onSubmit={(field) => decideAll(approving ? undefined : reasonIn(field))}
    >
      {!approving && <ReasonField />}
      <ul className="batch">
        {left.map((action) => (
          <Item key={action.id} action={action} refusal={refusals?.get(action.id)} />
        ))}
      </ul>
      <p ref={watchEnd} className="muted">
        Each is decided on its own, as shown here. One that has changed since is refused.
      </p>
    </FormDialog>
  );
}

export function Bulk({ selected, onAll, onClear }: { selected: Action[]; onAll: () => void; onClear: () => void }) {
  const me = useMe();
  const [batch, setBatch] = useState<Batch>();
  const approvable = selected.filter((action) => mayApproveInBulk(action, me));
  const singly = selected.length - approvable.length;
  return (
    <>
      {selected.length > 0 && (
        <div className="bulk-bar" role="group" aria-label="Bulk decision">
          <p className="inline">
            <strong>{selected.length} selected</strong>
            <button className="link" onClick={onAll}>
              All on this page
            </button>
            <button className="link" onClick={onClear}>
              Clear
            </button>
          </p>
          {singly > 0 && (
            <small className="muted">
              {singly} can be approved only singly, being irreversible, privileged, repeated or changed.
            </small>
          )}
          <div className="buttons">
            <button className="negative" onClick={() => setBatch({ approving: false, actions: selected })}>
              Reject {selected.length}…
            </button>
            <button
              className="primary"
              disabled={approvable.length === 0}
              onClick={() => setBatch({ approving: true, actions: approvable })}
            >
              Approve {approvable.length}…
            </button>
          </div>
        </div>
      )}
      {batch && <BulkDialog {...batch} onClose={() => setBatch(undefined)} />}
    </>
  );
}
