import { didYouMean } from '@deedgate/rules';
import type { z } from 'zod';
import { label, type Path } from './problems';

const KINDS: Record<string, string> = {
  string: 'text. Put double quotes around it',
  number: 'a number. Write it in plain digits',
  int: 'a whole number. Write it in plain digits',
  boolean: 'true or false. Write one of the two',
  array: 'a list. Write [a, b], or start each item with "- "',
  object: 'a mapping. Write "key: value" lines, indented under it',
  record: 'a mapping. Write "name: …" lines, indented under it',
};

/** Of a union's failures, one from a branch that at least took a value of that type. */
export function mostSpecific(issue: z.core.$ZodIssue): z.core.$ZodIssue {
  if (issue.code !== 'invalid_union') return issue;
  const inner = issue.errors.flat().find(({ code }) => code !== 'invalid_type');
  return inner ? mostSpecific({ ...inner, path: [...issue.path, ...inner.path] }) : issue;
}

/** Never quotes the value, which may be a secret. */
export function describeIssue(issue: z.core.$ZodIssue, path: Path): string {
  const choices = choicesOf(issue);
  const oneOf = choices && `one of: ${choices.map(String).join(', ')}`;
  if (issue.input === undefined && issue.code !== 'custom') {
    return `${label(path.slice(0, -1))} has no "${path.at(-1)}". Add it${oneOf ? `, as ${oneOf}` : ''}.`;
  }
  if (issue.input === null || issue.input === '') return `${label(path)} is empty. Give it a value, or remove it.`;
  if (!choices) return `${label(path)} ${fault(issue)}.`;
  return `${label(path)} must be ${oneOf}.${typeof issue.input === 'string' ? didYouMean(issue.input, choices.map(String)) : ''}`;
}

function choicesOf(issue: z.core.$ZodIssue): readonly unknown[] | undefined {
  if (issue.code === 'invalid_value') return issue.values;
  return 'options' in issue && Array.isArray(issue.options) ? issue.options : undefined;
}

function fault(issue: z.core.$ZodIssue): string {
  if (/^(must|needs) /.test(issue.message)) return issue.message;
  switch (issue.code) {
    case 'invalid_type':
      return `must be ${KINDS[issue.expected] ?? issue.expected}`;
    case 'too_small':
      if (issue.origin === 'array') return 'is an empty list. Add an item';
      return `is too small. Make it ${issue.inclusive ? 'at least' : 'more than'} ${issue.minimum}${unit(issue.origin)}`;
    case 'too_big':
      return `is too large. Make it at most ${issue.maximum}${unit(issue.origin)}`;
    case 'invalid_format':
      return issue.format === 'url'
        ? 'is not a URL. Write it in full, as in https://host/path'
        : `must be a valid ${issue.format}`;
    default:
      return `is not valid: ${issue.message}`;
  }
}

const unit = (origin: string) => (origin === 'string' ? ' characters' : '');
