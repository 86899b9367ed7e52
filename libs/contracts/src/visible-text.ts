// Controls, format and direction marks, lone surrogates, private use, what fonts leave undrawn (tags, variation
// selectors, fillers), and every blank but the plain space. Tabs and line feeds can be seen, and stay.
const HIDDEN = /((?![ \t\n])[\p{Cc}\p{Cf}\p{Cs}\p{Co}\p{Z}\p{Default_Ignorable_Code_Point}\u2800\ufffc])/u;

export interface TextPiece {
  /** The original characters: a stretch of ordinary text, or one hidden character. */
  text: string;
  /** For a hidden character, what to show in its place, such as `U+202E`. */
  label?: string;
}

const labelOf = (character: string) =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`;

/** Splits text at each character that a reader would not see, or that changes how its neighbours are shown. */
export const textPieces = (text: string): TextPiece[] =>
  text
    .split(HIDDEN)
    .map((piece, index) => (index % 2 === 1 ? { text: piece, label: labelOf(piece) } : { text: piece }))
    .filter((piece) => piece.text !== '');

/** The whole text, with each hidden character spelled out as `⟨U+202E⟩`. */
export const visibleText = (text: string): string =>
  textPieces(text)
    .map((piece) => (piece.label ? `⟨${piece.label}⟩` : piece.text))
    .join('');
