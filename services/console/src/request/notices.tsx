import { type Action, awaitsPerson, type ReviewContext } from '@deedgate/contracts';
import { Copy, EyeOff, Hand, OctagonPause, Pencil, RefreshCw, Text as TextIcon, Undo2 } from 'lucide-react';
import { useMemo } from 'react';
import { ActionLink, titleOf } from '../content/action-link';
import { changesBetween, watchedPart } from '../content/changes';
import { Diff } from '../content/diff';
import { easilyMissed } from '../content/leaves';
import { Code, Text } from '../content/text';
import { countedReviews } from '../decide/abilities';
import { StatusBadge } from '../ui/badges';
import { Notice } from '../ui/blocks';
import { counted } from '../ui/format';
import { Ago } from '../ui/time';

function Outcome({ action }: { action: Action }) {
  const { status, denial, error } = action;
  const rejection = countedReviews(action).find((review) => review.decision === 'rejected');
  if (denial) {
    return (
      <Notice tone="bad" title={`Denied by the rules, on the question of ${denial.question}`}>
        <Text>{denial.message}</Text>
        {action.rule_error && <Code>{action.rule_error}</Code>}
      </Notice>
    );
  }
  if (rejection) {
    return (
      <Notice tone="bad" title={<Text>{`Rejected by ${rejection.reviewer_id}`}</Text>}>
        {rejection.comment && <Text>{rejection.comment}</Text>}
      </Notice>
    );
  }
  if (status === 'unknown') {
    return (
      <Notice tone="warn" title="Nobody knows whether this happened">
        <p>
          The call was sent, but no definite answer came back. Check the receiving system, then record what you find.
        </p>
        {error && <Code>{error}</Code>}
      </Notice>
    );
  }
  return (
    status === 'failed' && (
      <Notice tone="bad" title="This failed, and changed nothing">
        {error && <Code>{error}</Code>}
      </Notice>
    )
  );
}

export function EasilyMissed({ action: { payload, reason, user_id } }: { action: Action }) {
  const { hidden, longest } = useMemo(() => easilyMissed([payload, reason ?? '', user_id]), [payload, reason, user_id]);
  return (
    <>
      {hidden > 0 && (
        <Notice tone="warn" icon={EyeOff} title={`This request holds ${counted(hidden, 'hidden character')}`}>
          <p>They are normally invisible, or change how text reads. Each is spelled out below.</p>
        </Notice>
      )}
      {longest !== undefined && (
        <Notice
          tone="warn"
          icon={TextIcon}
          title={`This request holds a long text of ${counted(longest, 'character')}`}
        >
          <p>All of it is shown below. Read to its end.</p>
        </Notice>
      )}
    </>
  );
}

function Repeat({ id, earlier }: { id: string; earlier?: Action }) {
  return (
    <Notice tone="warn" icon={Copy} title="The same request already succeeded">
      <p>The agent may mean it, or may be replaying old work. Approving performs it a second time.</p>
      <p className="inline">
        <ActionLink id={id}>{earlier && <Text>{titleOf(earlier)}</Text>}</ActionLink>
        {earlier && <StatusBadge status={earlier.status} />}
        {earlier && <Ago at={earlier.updated_at} />}
      </p>
    </Notice>
  );
}

/** Whatever is unusual about a request, before its details. */
export function Notices({ action, context }: { action: Action; context?: ReviewContext }) {
  const { changed_from, original_payload, blocked_by, undoes } = action;
  const waiting = awaitsPerson(action.status);
  const undo = context?.undo_action;
  return (
    <>
      {action.erased && <Notice tone="neutral" title="This user was erased, and the request’s content with them." />}
      <Outcome action={action} />
      {undo && (
        <Notice
          tone={undo.status === 'succeeded' ? 'neutral' : 'warn'}
          icon={Undo2}
          title={undo.status === 'succeeded' ? 'This was undone' : 'An undo was asked for'}
        >
          <p className="inline">
            <ActionLink id={undo.id}>Open the undo</ActionLink> <StatusBadge status={undo.status} />
            <Text>{undo.denial?.message ?? undo.error ?? ''}</Text>
          </p>
        </Notice>
      )}
      {undoes && (
        <Notice
          tone="neutral"
          icon={Undo2}
          title={
            <>
              This undoes <ActionLink id={undoes}>an earlier effect</ActionLink>
            </>
          }
        />
      )}
      {action.task && waiting && (
        <Notice tone="accent" icon={Hand} title="Carry this out by hand, then record the outcome">
          <Text>{action.task}</Text>
        </Notice>
      )}
      {blocked_by && (
        <Notice
          tone="warn"
          icon={OctagonPause}
          title={
            blocked_by === 'halt' ? (
              'Held by a halt. It runs when an operator resumes.'
            ) : (
              <>
                Held until <ActionLink id={blocked_by}>another action on this resource</ActionLink> is settled
              </>
            )
          }
        />
      )}
      {action.repeats && waiting && <Repeat id={action.repeats} earlier={context?.repeats} />}
      {changed_from !== undefined && waiting && (
        <Notice tone="warn" icon={RefreshCw} title="The resource changed while this waited, so it needs a new review">
          <Diff changes={changesBetween(changed_from, watchedPart(action.before, changed_from))} />
        </Notice>
      )}
      {original_payload && (
        <Notice tone="neutral" icon={Pencil} title="A reviewer edited what the agent asked for">
          <Diff changes={changesBetween(original_payload, action.payload)} />
        </Notice>
      )}
      <EasilyMissed action={action} />
    </>
  );
}
