import { textPieces, visibleText } from '@deedgate/contracts';
import { memo } from 'react';

/** An element for each of more pieces would freeze the page, so the labels are then plain text. */
const MOST_PIECES = 1000;

/** Laying out one block takes time by the square of its changes of font. Each part ends at a line or word if it can. */
const PART = /[^]{1,3000}$|[^]{1,3000}\n|[^]{1,3000} |[^]{1,3000}/gu;

function marked(text: string) {
  const pieces = textPieces(text);
  if (pieces.length > MOST_PIECES) return visibleText(text);
  return pieces.map(({ text, label }, index) =>
    label ? (
      <mark key={index} className="hidden-character" title="A character that is normally invisible">
        {label}
      </mark>
    ) : (
      text
    ),
  );
}

/** Text that someone else wrote: whole, isolated from its neighbours' direction, and with nothing hidden. */
export const Text = memo(function Text({ children }: { children: string }) {
  const parts = children.match(PART) ?? [];
  return (
    <bdi className="text">
      {parts.length > 1 ? parts.map((part, index) => <span key={index}>{marked(part)}</span>) : marked(children)}
    </bdi>
  );
});

export const Code = ({ children }: { children: string }) => (
  <code>
    <Text>{children}</Text>
  </code>
);
