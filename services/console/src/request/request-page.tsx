import { type Action, AUDITOR, awaitsPerson } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { ArrowLeft, ChevronDown, ChevronUp, RefreshCw, ScrollText } from 'lucide-react';
import { useEffect, useRef, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { changesBetween } from '../content/changes';
import { Diff } from '../content/diff';
import { DecisionBar } from '../decide/decision-bar';
import { actionQuery, useActionContext, useMe } from '../gate/queries';
import { Notice } from '../ui/blocks';
import { Loaded } from '../ui/loaded';
import { Heading } from './heading';
import { Judgement } from './judgement';
import { Notices } from './notices';
import { Substance } from './substance';

interface Steps {
  onNext?: () => void;
  onPrevious?: () => void;
}

/** The version that the reviewer has looked at. Another takes its place only by their own edit or their word. */
function useSeen(action: Action) {
  const [seen, setSeen] = useState(action);
  const [ownRound, setOwnRound] = useState<number>();
  const differs = action.digest !== null && action.digest !== seen.digest;
  const expected = seen.digest === null || (action.round === ownRound && seen.round !== ownRound);
  if (differs && expected) setSeen(action);
  return {
    seen,
    stale: differs && !expected && awaitsPerson(action.status),
    acknowledge: () => setSeen(action),
    onEdited: setOwnRound,
  };
}

function Changed({ seen, action, acknowledge }: { seen: Action; action: Action; acknowledge: () => void }) {
  const notice = useRef<HTMLDivElement>(null);
  useEffect(() => void notice.current?.scrollIntoView({ block: 'nearest' }), [action.digest]);
  const compared = ({ payload, before, undo }: Action) => ({ payload, state: before ?? null, undo: undo ?? null });
  return (
    <div ref={notice}>
      <Notice tone="warn" icon={RefreshCw} role="alert" title="This request changed while you had it open">
        <p>The page now shows the new version. Earlier votes no longer count.</p>
        <Diff changes={changesBetween(compared(seen), compared(action))} />
        <button onClick={acknowledge}>I have looked at the new version</button>
      </Notice>
    </div>
  );
}

/** So that Space and the arrow keys scroll a request as soon as it opens. */
const takeFocus = (element: HTMLElement | null) => element?.focus();

function Request({ action, onNext }: { action: Action } & Steps) {
  const { seen, stale, acknowledge, onEdited } = useSeen(action);
  const context = useActionContext(action.id).data;
  const auditor = useMe().roles.includes(AUDITOR);
  return (
    <>
      <div className="request-scroll" tabIndex={0} ref={takeFocus}>
        <article className="request">
          {stale && <Changed {...{ seen, action, acknowledge }} />}
          <Heading action={action} />
          <Notices action={action} context={context} />
          <div className="request-columns">
            <Substance action={action} context={context} />
            <Judgement action={action} auditor={auditor} />
          </div>
        </article>
      </div>
      <DecisionBar {...{ action, stale, onEdited, onNext }} />
    </>
  );
}

export function RequestPage({ id, onNext, onPrevious }: { id: string } & Steps) {
  const { search } = useLocation();
  const auditor = useMe().roles.includes(AUDITOR);
  return (
    <>
      <div className="toolbar">
        <Link to={{ pathname: '/', search }} className="button quiet back">
          <ArrowLeft /> Inbox
        </Link>
        <button
          className="quiet icon"
          aria-label="Previous request"
          title="Previous (K)"
          disabled={!onPrevious}
          onClick={onPrevious}
        >
          <ChevronUp />
        </button>
        <button
          className="quiet icon"
          aria-label="Following request"
          title="Next (J)"
          disabled={!onNext}
          onClick={onNext}
        >
          <ChevronDown />
        </button>
        {auditor && (
          <Link to={`/audit/actions/${encodeURIComponent(id)}`} className="button quiet end">
            <ScrollText /> Explain
          </Link>
        )}
      </div>
      <Loaded query={useQuery(actionQuery(id))}>{(action) => <Request action={action} onNext={onNext} />}</Loaded>
    </>
  );
}
