import type { Answer, Grant } from '@deedgate/contracts';
import { compileExpression, type Scope } from './cel';
import { asking, Denied } from './denial';
import type { AccessQuestion, ToolRules } from './tool-rules';
import { holds } from './tool-scope';

const REFUSALS: Record<AccessQuestion, string> = {
  agent: 'This agent may not use this tool.',
  user: 'This agent may not use this tool for this user.',
  resource: 'This agent may not use this tool on this resource.',
  arguments: 'These arguments are not allowed.',
};

/** Asks the first four questions. One grant must pass them all, so each question narrows the grants that are left. */
export class Questions {
  readonly answers: Answer[] = [];
  private grants: Grant[];

  constructor(
    private readonly rules: ToolRules,
    /** An undo was shown with its effect, and needs no grant of its own. Denials still apply. */
    private readonly needsGrant: boolean,
  ) {
    this.grants = rules.grants;
  }

  /** The grant that has passed every question so far. */
  get grant(): string | undefined {
    return this.needsGrant ? this.grants[0]?.id : undefined;
  }

  get checksResult(): boolean {
    return this.grants.every(({ result }) => result !== undefined);
  }

  ask(question: AccessQuestion, scope: Scope): void {
    for (const { id, when, message } of this.rules.denials[question]) {
      if (asking(question, id, () => holds(when, scope, `denial ${id}`))) {
        throw new Denied(question, 'denied_by_rule', message ?? REFUSALS[question], { rule: id });
      }
    }
    if (this.needsGrant) this.narrow(question, scope, (grant) => (question === 'agent' ? undefined : grant[question]));
    this.answers.push({ question, allowed: true, rule: this.grant });
  }

  /** A read's result shows whose resource it is. */
  askOfResult(scope: Scope): void {
    this.narrow('resource', scope, (grant) => grant.result);
  }

  private narrow(question: AccessQuestion, scope: Scope, conditionOf: (grant: Grant) => string | undefined): void {
    const tried = this.grants;
    let ruleError: string | undefined;
    this.grants = tried.filter((grant) => {
      const condition = conditionOf(grant);
      if (condition === undefined) return true;
      const evaluation = compileExpression(condition).test(scope);
      if (!evaluation.ok) ruleError ??= `grant ${grant.id}: ${evaluation.error}`;
      return evaluation.ok && evaluation.value;
    });
    if (this.grants.length > 0) return;
    const message = tried.find((grant) => grant.message)?.message ?? REFUSALS[question];
    throw new Denied(question, ruleError ? 'rule_error' : 'no_grant', message, { rule: tried[0]?.id, ruleError });
  }
}
