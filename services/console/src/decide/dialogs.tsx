import type { Action } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { Lock } from 'lucide-react';
import { type ComponentProps, useState } from 'react';
import { titleOf } from '../content/action-link';
import { Payload } from '../content/payload';
import { Text } from '../content/text';
import { cache, gate } from '../gate/client';
import { actionQuery } from '../gate/queries';
import { UndoPlan } from '../request/undo-plan';
import { Field, Notice } from '../ui/blocks';
import { FormDialog } from '../ui/dialog';

export interface DecisionProps {
  /** As it was on screen when the dialog opened. Its digest is the one that a decision quotes. */
  action: Action;
  comment?: string;
  onClose: () => void;
}

/** Puts a command's reply on the page without waiting for the next poll. */
export async function showReply(reply: Promise<Action>): Promise<Action> {
  const action = await reply;
  cache.setQueryData(actionQuery(action.id).queryKey, action);
  return action;
}

export function DecisionDialog({
  action,
  disabled,
  children,
  ...form
}: ComponentProps<typeof FormDialog> & { action: Action }) {
  const stale = useQuery(actionQuery(action.id)).data?.digest !== action.digest;
  return (
    <FormDialog {...form} disabled={disabled || stale}>
      {stale && <Notice tone="warn" role="alert" title="This request has just changed. Close this and look again." />}
      <p className="subject">
        <Text>{titleOf(action)}</Text>
      </p>
      {children}
    </FormDialog>
  );
}

export function reasonIn(field: (name: string) => string | undefined): string {
  const reason = field('comment');
  if (!reason) throw new Error('Give a reason for the agent.');
  return reason;
}

export const ReasonField = ({ comment }: { comment?: string }) => (
  <Field label="Reason" hint="The agent receives this, so say what it should do instead.">
    <textarea name="comment" rows={3} required maxLength={10_000} defaultValue={comment} />
  </Field>
);

export const RejectDialog = ({ action, comment, onClose }: DecisionProps) => (
  <DecisionDialog
    {...{ action, onClose }}
    title="Reject this request"
    submit="Reject"
    danger
    onSubmit={(field) => showReply(gate.reject(action, { comment: reasonIn(field) }))}
  >
    <ReasonField comment={comment} />
  </DecisionDialog>
);

const CONFIRMATION = 'release';

export function ReleaseDialog({ action, comment, onClose }: DecisionProps) {
  const [typed, setTyped] = useState('');
  const approving = action.status === 'awaiting_review';
  return (
    <DecisionDialog
      {...{ action, onClose }}
      title={approving ? 'Approve and release this effect' : 'Release this effect'}
      submit={approving ? 'Approve and release' : 'Release'}
      danger
      wide
      disabled={typed.trim().toLowerCase() !== CONFIRMATION}
      onSubmit={() => showReply(approving ? gate.approve(action, { comment, release: true }) : gate.release(action))}
    >
      <div className="card">
        <Payload action={action} />
      </div>
      <Notice tone="bad" icon={Lock} title="It runs at once, and cannot be undone." />
      <Field label={`Type “${CONFIRMATION}” to confirm`}>
        <input
          value={typed}
          onChange={(event) => setTyped(event.target.value)}
          autoComplete="off"
          autoCapitalize="off"
        />
      </Field>
    </DecisionDialog>
  );
}

export function SettleDialog({ action, onClose }: DecisionProps) {
  const manual = action.status !== 'unknown';
  return (
    <DecisionDialog
      {...{ action, onClose }}
      title={manual ? 'Record this manual undo' : 'Settle the outcome'}
      submit="Record outcome"
      onSubmit={(field) => {
        const result = field('result') === 'succeeded' ? 'succeeded' : 'failed';
        return showReply(gate.resolve(action.id, { result, comment: field('comment') ?? '' }));
      }}
    >
      <fieldset>
        <legend>{manual ? 'Did you carry it out?' : 'What does the receiving system show?'}</legend>
        <label className="choice">
          <input type="radio" name="result" value="succeeded" required />
          <span>
            {manual ? 'It is done' : 'It happened'} <small className="muted">Recorded as succeeded.</small>
          </span>
        </label>
        <label className="choice">
          <input type="radio" name="result" value="failed" />
          <span>
            {manual ? 'It could not be done' : 'It did not happen'}
            <small className="muted">Recorded as failed. It can then be asked for again.</small>
          </span>
        </label>
      </fieldset>
      <Field label="How do you know?" hint="Kept in the audit trail.">
        <textarea name="comment" rows={2} required maxLength={10_000} />
      </Field>
    </DecisionDialog>
  );
}

export const UndoDialog = ({ action, onClose }: DecisionProps) => (
  <DecisionDialog
    {...{ action, onClose }}
    title="Undo this effect"
    submit="Undo"
    wide
    onSubmit={() => gate.undo(action.id)}
  >
    <UndoPlan action={action} />
    <p className="muted">The undo is an action of its own. It passes through the gate, with this as your approval.</p>
  </DecisionDialog>
);

export const CancelDialog = ({ action, onClose }: DecisionProps) => (
  <DecisionDialog
    {...{ action, onClose }}
    title="Cancel this action"
    submit="Cancel the action"
    danger
    onSubmit={() => showReply(gate.cancel(action.id))}
  >
    <p className="muted">It is approved but has not started. Once cancelled, it never runs.</p>
  </DecisionDialog>
);
