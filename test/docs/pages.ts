import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../support/process';

export const PAGES = [
  'README.md',
  ...readdirSync(join(ROOT, 'docs'))
    .filter((name) => name.endsWith('.md'))
    .map((name) => `docs/${name}`),
  'examples/retail/README.md',
  'infra/eventstore/README.md',
];

const textOf = (page) => readFileSync(join(ROOT, page), 'utf8').replaceAll('\r\n', '\n');

const FENCE = /^( *)```(\w*)(.*)\n([^]*?)^\1```$/gm;
const LANGUAGES = { yml: 'yaml', typescript: 'ts', javascript: 'js', mjs: 'js', py: 'python' };
export const isWhole = ({ language, code }) =>
  language === 'yaml' && /^agents:/m.test(code) && /^connectors:/m.test(code);

function blocksOf(page) {
  const text = textOf(page);
  let config;
  return [...text.matchAll(FENCE)].map(({ 1: indent, 2: language, 3: flags, 4: code, index }) => {
    const block = {
      place: `${page}:${text.slice(0, index).split('\n').length}`,
      language: LANGUAGES[language] ?? language,
      flags: flags.trim(),
      code: code.replace(new RegExp(`^${indent}`, 'gm'), ''),
    };
    if (isWhole(block)) config = block.code;
    return { ...block, config };
  });
}

const blocks = PAGES.flatMap(blocksOf);
export const written = (...languages) => blocks.filter(({ language }) => languages.includes(language));
export const usualConfig = blocksOf('docs/agents.md').find(isWhole).code;

/** What a page sets as code within its text and tables. */
export const spansOf = (page) =>
  [
    ...textOf(page)
      .replace(FENCE, '')
      .matchAll(/`([^`]+)`/g),
  ].map(([, span]) => span.replace(/\s+/g, ' '));

/** What a snippet's `→ TEXT` comments say that it prints. */
export const promisedBy = (code) => [...code.matchAll(/(?:\/\/|#) → (.*)/g)].map(([, text]) => text);

/** A stand-in for every tool of `usualConfig`. */
export const ticket = ({ id }) => ({ id, owner: 'u_456', status: 'open' });
