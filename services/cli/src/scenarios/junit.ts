import { oneLine } from '../terminal-text';
import type { Outcome } from './run';

/** XML cannot hold most control characters even as references, so they are spelled out first. */
const escaped = (text: string) =>
  oneLine(text)
    .replace(/[\p{Cs}\uFFFE\uFFFF]/gu, '\uFFFD')
    .replace(/[<>&"]/g, (character) => `&#${character.charCodeAt(0)};`);

function totals(outcomes: Outcome[]): string {
  const seconds = outcomes.reduce((sum, outcome) => sum + outcome.seconds, 0);
  const failures = outcomes.filter(({ failure }) => failure !== undefined).length;
  return `tests="${outcomes.length}" failures="${failures}" errors="0" time="${seconds.toFixed(3)}"`;
}

function testCase({ scenario: { name, file, line }, seconds, failure }: Outcome): string {
  const place = `classname="${escaped(file)}" file="${escaped(file)}" line="${line}"`;
  const body = failure === undefined ? '' : `<failure message="${escaped(failure)}">${escaped(failure)}</failure>`;
  return `    <testcase name="${escaped(name)}" ${place} time="${seconds.toFixed(3)}">${body}</testcase>`;
}

/** A suite for each file. */
export function junitOf(outcomes: Outcome[]): string {
  const suites = [...new Set(outcomes.map(({ scenario }) => scenario.file))].flatMap((file) => {
    const own = outcomes.filter(({ scenario }) => scenario.file === file);
    return [`  <testsuite name="${escaped(file)}" ${totals(own)}>`, ...own.map(testCase), '  </testsuite>'];
  });
  const head = ['<?xml version="1.0" encoding="UTF-8"?>', `<testsuites name="deedgate" ${totals(outcomes)}>`];
  return [...head, ...suites, '</testsuites>', ''].join('\n');
}
