import type { Json } from '@deedgate/contracts';
import { type ChangeObject, diffLines, diffWordsWithSpace } from 'diff';
import { memo } from 'react';
import type { Change } from './changes';
import { Text } from './text';
import { Raw } from './value';

/** Texts that differ by more lines or words than this are shown as replaced whole, which bounds the work. */
const BOUND = { maxEditLength: 200 };

/** More changes than this are listed as JSON, which the browser draws quickly. */
const MOST_ROWS = 300;

const SIDES = {
  removed: { Marked: 'del', other: 'added', name: 'From', sign: '−' },
  added: { Marked: 'ins', other: 'removed', name: 'To', sign: '+' },
} as const;

function Side({ side, text, words }: { side: keyof typeof SIDES; text: string; words?: ChangeObject<string>[] }) {
  const { Marked, other, name, sign } = SIDES[side];
  return (
    <div className={`diff-line ${side}`}>
      <span role="img" aria-label={name}>
        {sign}
      </span>
      <div>
        {words?.map((word, index) => {
          const piece = <Text key={index}>{word.value}</Text>;
          return !word[other] && (word[side] ? <Marked key={index}>{piece}</Marked> : piece);
        }) ?? <Text>{text}</Text>}
      </div>
    </div>
  );
}

function Replacement({ from, to }: { from?: string; to?: string }) {
  const compared = from && to ? diffWordsWithSpace(from, to, BOUND) : undefined;
  const words = compared?.some((word) => !word.added && !word.removed && word.value.trim()) ? compared : undefined;
  return (
    <>
      {from !== undefined && <Side side="removed" text={from} words={words} />}
      {to !== undefined && <Side side="added" text={to} words={words} />}
    </>
  );
}

/** Lines that stay are shown once, between those that change. */
function Lines({ from, to }: { from: string; to: string }) {
  const parts = diffLines(from, to, BOUND);
  if (!parts) return <Replacement from={from} to={to} />;
  return parts.map(({ value, added, removed }, index) => {
    const next = parts[index + 1];
    if (removed) return <Replacement key={index} from={value} to={next?.added ? next.value : undefined} />;
    if (added) return !parts[index - 1]?.removed && <Replacement key={index} to={value} />;
    return (
      <div key={index} className="diff-line muted">
        <span />
        <Text>{value}</Text>
      </div>
    );
  });
}

const Row = memo(function Row({ path, from, to }: Change) {
  // Quoted where the type changes, so that "1" and 1 look different.
  const plain = from === undefined || to === undefined || typeof from === typeof to;
  const written = (value?: Json) => {
    if (value === undefined) return undefined;
    return plain && typeof value === 'string' && value ? value : JSON.stringify(value);
  };
  return (
    <div>
      <dt>
        <Text>{path || 'value'}</Text>
      </dt>
      <dd>
        {typeof from === 'string' && typeof to === 'string' && from && to ? (
          <Lines from={from} to={to} />
        ) : (
          <Replacement from={written(from)} to={written(to)} />
        )}
      </dd>
    </div>
  );
});

export function Diff({ changes }: { changes: Change[] }) {
  if (changes.length === 0) return null;
  if (changes.length > MOST_ROWS) {
    return (
      <div className="card">
        <Raw value={changes} />
      </div>
    );
  }
  return (
    <dl className="card diff">
      {changes.map((change) => (
        <Row key={change.path} {...change} />
      ))}
    </dl>
  );
}
