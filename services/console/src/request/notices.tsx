import { type Action, awaitsPerson, isUnresolved, type ReviewContext } from '@deedgate/contracts';
import { Copy, EyeOff, Hand, Layers, OctagonPause, Pencil, RefreshCw, Text as TextIcon, Undo2 } from 'lucide-react';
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

const Other = ({ action }: { action: Action }) => (
  <p className="inline">
    <ActionLink id={action.id}>
      <Text>{titleOf(action)}</Text>
    </ActionLink>
    <StatusBadge status={action.status} /> <Ago at={action.requested_at} />
  </p>
);

/** The other actions that bear on this one. */
function Around({ action, context }: { action: Action; context?: ReviewContext }) {
  const { blocked_by, undoes, repeats } = action;
  const { undo_action: undo, related = [] } = context ?? {};
  const undone = undo?.status === 'succeeded';
  return (
    <>
      {undo && (
        <Notice
          tone={undone ? 'neutral' : 'warn'}
          icon={Undo2}
          title={undone ? 'This was undone' : 'An undo was asked for'}
        >
          <Other action={undo} />
          {(undo.denial ?? undo.error) && <Text>{undo.denial?.message ?? undo.error ?? ''}</Text>}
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
      {repeats && awaitsPerson(action.status) && (
        <Notice tone="warn" icon={Copy} title="The same request already succeeded">
          <p>The agent may mean it, or may be replaying old work. Approving performs it a second time.</p>
          {context?.repeats ? <Other action={context.repeats} /> : <ActionLink id={repeats} />}
        </Notice>
      )}
      {related.length > 0 && isUnresolved(action.status) && (
        <Notice tone="accent" icon={Layers} title="Also open on this resource">
          {related.map((other) => (
            <Other key={other.id} action={other} />
          ))}
        </Notice>
      )}
    </>
  );
}

/** Whatever is unusual about a request, before its details. */
export function Notices({ action, context }: { action: Action; context?: ReviewContext }) {
  const { changed_from, original_payload } = action;
  const waiting = awaitsPerson(action.status);
  return (
    <>
      {action.erased && <Notice tone="neutral" title="This user was erased, and the request’s content with them." />}
      <Outcome action={action} />
      <Around action={action} context={context} />
      {action.task && waiting && (
        <Notice tone="accent" icon={Hand} title="Carry this out by hand, then record the outcome">
          <Text>{action.task}</Text>
        </Notice>
      )}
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
