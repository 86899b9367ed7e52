import { textPieces } from '@deedgate/contracts';
import { memo } from 'react';

/** Text that someone else wrote: whole, isolated from its neighbours' direction, and with nothing hidden. */
export const Text = memo(function Text({ children }: { children: string }) {
  return (
    <bdi className="text">
      {textPieces(children).map(({ text, label }, index) =>
        label ? (
          <mark key={index} className="hidden-character" title="A character that is normally invisible">
            {label}
          </mark>
        ) : (
          text
        ),
      )}
    </bdi>
  );
});

export const Code = ({ children }: { children: string }) => (
  <code>
    <Text>{children}</Text>
  </code>
);
