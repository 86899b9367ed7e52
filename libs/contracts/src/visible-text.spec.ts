import { textPieces, visibleText } from './visible-text';

test.each([
  ['a direction override', 'pay\u202egnp.exe', 'pay⟨U+202E⟩gnp.exe'],
  ['zero-width characters', 'a\u200b\u2060b', 'a⟨U+200B⟩⟨U+2060⟩b'],
  ['terminal controls', '\x1b[2K\rok\x9b\0', '⟨U+001B⟩[2K⟨U+000D⟩ok⟨U+009B⟩⟨U+0000⟩'],
  ['tags and variation selectors', 'x\u{e0041}\u{e0100}', 'x⟨U+E0041⟩⟨U+E0100⟩'],
  ['blanks that are not a space', '1\u00a0\u3164\u2800\u20282', '1⟨U+00A0⟩⟨U+3164⟩⟨U+2800⟩⟨U+2028⟩2'],
  ['half an emoji', 'a\ud83d', 'a⟨U+D83D⟩'],
])('spells out %s', (_kind, text, shown) => expect(visibleText(text)).toBe(shown));

test('leaves ordinary text of any script alone', () => {
  const text = 'Zoë\tשלום 你好 😀\nnext line';
  expect(visibleText(text)).toBe(text);
});

test('gives each hidden character a piece of its own, and drops nothing', () => {
  expect(textPieces('\u200ba b\u202e')).toEqual([
    { text: '\u200b', label: 'U+200B' },
    { text: 'a b' },
    { text: '\u202e', label: 'U+202E' },
  ]);
});
