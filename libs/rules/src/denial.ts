import type { Question } from '@deedgate/contracts';
import { RuleError } from './tool-scope';

/** Ends a judgement. `judge` catches it, so it never leaves this library. */
export class Denied extends Error {
  constructor(
    readonly question: Question,
    readonly code: string,
    message: string,
    readonly detail: { rule?: string; ruleError?: string } = {},
  ) {
    super(message);
  }
}

/** Runs expressions on behalf of a question, which is answered "no" if one of them fails. */
export function asking<T>(question: Question, rule: string | undefined, evaluate: () => T): T {
  try {
    return evaluate();
  } catch (error) {
    if (!(error instanceof RuleError)) throw error;
    throw new Denied(question, 'rule_error', 'A rule could not be evaluated for this request.', {
      rule,
      ruleError: error.message,
    });
  }
}
