import { type Action, awaitsPerson } from '@deedgate/contracts';
import { useMutation } from '@tanstack/react-query';
import { ArrowDown, Check, KeyRound, Pencil, Undo2 } from 'lucide-react';
import { useRef, useState } from 'react';
import { gate } from '../gate/client';
import { useActionContext, useMe } from '../gate/queries';
import { StatusBadge } from '../ui/badges';
import { Failure } from '../ui/loaded';
import { useShortcut } from '../ui/shortcut';
import { mayCancel, mayReject, mayReleaseWithApproval, mayUndo, needsSettling, obstacle } from './abilities';
import { CancelDialog, RejectDialog, ReleaseDialog, SettleDialog, showReply, UndoDialog } from './dialogs';
import { EditDialog } from './edit-dialog';

const DIALOGS = {
  reject: RejectDialog,
  release: ReleaseDialog,
  edit: EditDialog,
  settle: SettleDialog,
  undo: UndoDialog,
  cancel: CancelDialog,
};
type Open = (name: keyof typeof DIALOGS, comment?: string) => void;

function Voting({ action, stale, open }: { action: Action; stale: boolean; open: Open }) {
  const [comment, setComment] = useState('');
  const said = comment.trim() || undefined;
  const approval = useMutation({ mutationFn: (seen: Action) => showReply(gate.approve(seen, { comment: said })) });
  const locked = stale || approval.isPending;
  const reviewing = action.status === 'awaiting_review';
  const releasing = !reviewing || mayReleaseWithApproval(action);
  const main = useRef<HTMLButtonElement>(null);
  useShortcut('a', () => main.current?.focus(), !locked);
  useShortcut('r', () => open('reject', said), !locked);
  useShortcut('e', () => open('edit'), !locked && !action.undoes);
  return (
    <>
      <Failure error={approval.error} />
      {stale ? (
        <p className="grow urgent">This request changed. Look at the change at the top before you decide.</p>
      ) : reviewing ? (
        <input
          className="grow"
          aria-label="Comment"
          placeholder="Add a comment (optional)"
          maxLength={10_000}
          value={comment}
          onChange={(event) => setComment(event.target.value)}
        />
      ) : (
        <p className="grow muted">Approved. It runs only once a person releases it.</p>
      )}
      <fieldset className="buttons" disabled={locked}>
        {!action.undoes && (
          <button onClick={() => open('edit')} aria-keyshortcuts="E">
            <Pencil /> Edit
          </button>
        )}
        <button className="negative" onClick={() => open('reject', said)} aria-keyshortcuts="R">
          Reject
        </button>
        {reviewing && (
          <button
            ref={releasing ? undefined : main}
            className={releasing ? undefined : 'primary'}
            onClick={() => approval.mutate(action)}
          >
            <Check /> {releasing ? 'Approve only' : 'Approve'}
          </button>
        )}
        {releasing && (
          <button ref={main} className="primary" onClick={() => open('release', said)}>
            <KeyRound /> {reviewing ? 'Approve and release…' : 'Release…'}
          </button>
        )}
      </fieldset>
    </>
  );
}

interface DecisionBarProps {
  action: Action;
  /** The request changed on screen, and the reviewer has yet to say that they looked. */
  stale: boolean;
  onEdited: (round: number) => void;
  onNext?: () => void;
}

/** Stays on the request after a decision, so that a second click or key press cannot decide one that is unread. */
export function DecisionBar({ action, stale, onEdited, onNext }: DecisionBarProps) {
  const me = useMe();
  const latestUndo = useActionContext(action.id).data?.undo_action;
  const [dialog, setDialog] = useState<{ name: keyof typeof DIALOGS; action: Action; comment?: string }>();
  const open: Open = (name, comment) => setDialog({ name, action, comment });
  const waiting = awaitsPerson(action.status) || needsSettling(action);
  const blocked = waiting ? obstacle(action, me) : undefined;
  const mine = waiting && !blocked;
  const Opened = dialog && DIALOGS[dialog.name];
  return (
    <section className="decision-bar" aria-label="Decision">
      {mine && !needsSettling(action) ? (
        <Voting action={action} stale={stale} open={open} />
      ) : (
        <>
          <p className="grow inline" role="status">
            <StatusBadge status={action.status} /> <span className="muted">{blocked}</span>
          </p>
          <div className="buttons">
            {blocked && !needsSettling(action) && mayReject(action, me) && (
              <button className="negative" onClick={() => open('reject')}>
                Reject
              </button>
            )}
            {mayCancel(action, me) && <button onClick={() => open('cancel')}>Cancel…</button>}
            {mayUndo(action, me, latestUndo) && (
              <button onClick={() => open('undo')}>
                <Undo2 /> Undo…
              </button>
            )}
            {mine ? (
              <button className="primary" onClick={() => open('settle')}>
                Record outcome…
              </button>
            ) : (
              <button onClick={onNext} disabled={!onNext} aria-keyshortcuts="J" className="next">
                <ArrowDown /> Next request
              </button>
            )}
          </div>
        </>
      )}
      {Opened && (
        <Opened
          action={dialog.action}
          comment={dialog.comment}
          onEdited={onEdited}
          onClose={() => setDialog(undefined)}
        />
      )}
    </section>
  );
}
