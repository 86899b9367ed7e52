import type { Json } from '@deedgate/contracts';
import { type ChangeObject, diffWordsWithSpace } from 'diff';
import { memo } from 'react';
import type { Change } from './changes';
import { Text } from './text';

/** Texts that differ by more words than this are shown without marking the words. */
const MOST_EDITS = 200;

type Words = ChangeObject<string>[] | undefined;

function Side({ sign, text, words }: { sign: 'removed' | 'added'; text: string; words: Words }) {
  const Marked = sign === 'removed' ? 'del' : 'ins';
  const other = sign === 'removed' ? 'added' : 'removed';
  return (
    <div className={`diff-line ${sign}`}>
      <span role="img" aria-label={sign === 'removed' ? 'From' : 'To'}>
        {sign === 'removed' ? '−' : '+'}
      </span>
      <div>
        {words?.some((word) => !word.added && !word.removed) ? (
          words
            .filter((word) => !word[other])
            .map((word, index) =>
              word[sign] ? (
                <Marked key={index}>
                  <Text>{word.value}</Text>
                </Marked>
              ) : (
                <Text key={index}>{word.value}</Text>
              ),
            )
        ) : (
          <Text>{text}</Text>
        )}
      </div>
    </div>
  );
}

const Row = memo(function Row({ path, from, to }: Change) {
  // Quoted where the type changes, so that "1" and 1 look different.
  const plain = from === undefined || to === undefined || typeof from === typeof to;
  const written = (value: Json = null) => (plain && typeof value === 'string' && value ? value : JSON.stringify(value));
  const words =
    typeof from === 'string' && typeof to === 'string' && from && to
      ? diffWordsWithSpace(from, to, { maxEditLength: MOST_EDITS })
      : undefined;
  return (
    <div>
      <dt>
        <Text>{path || 'value'}</Text>
      </dt>
      <dd>
        {from !== undefined && <Side sign="removed" text={written(from)} words={words} />}
        {to !== undefined && <Side sign="added" text={written(to)} words={words} />}
      </dd>
    </div>
  );
});

export const Diff = ({ changes }: { changes: Change[] }) =>
  changes.length > 0 && (
    <dl className="card diff">
      {changes.map((change) => (
        <Row key={change.path} {...change} />
      ))}
    </dl>
  );
