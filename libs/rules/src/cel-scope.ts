import type { Json, JsonObject } from '@deedgate/contracts';
import { toCel } from './cel-values';

/** What an expression can read. One that is left out, or undefined, is an error to read. */
export interface Facts {
  agent?: string;
  user?: string;
  tool?: string;
  action_id?: string;
  args?: JsonObject;
  /** Milliseconds since the epoch. */
  now?: number;
  resource?: string | null;
  before?: Json;
  result?: Json;
  is_error?: boolean;
}
export type Variable = keyof Facts;

export const VARIABLE_TYPES: Record<Variable, string> = {
  agent: 'string',
  user: 'string',
  tool: 'string',
  action_id: 'string',
  args: 'dyn',
  now: 'google.protobuf.Timestamp',
  resource: 'dyn',
  before: 'dyn',
  result: 'dyn',
  is_error: 'bool',
};
export const isVariable = (name: string): name is Variable => Object.hasOwn(VARIABLE_TYPES, name);

export class Scope {
  private readonly converted = new Map<string, unknown>();

  constructor(
    private readonly facts: Facts,
    private readonly parent?: Scope,
  ) {}

  /** This scope with more facts. The two share what either has converted. */
  with(more: Facts): Scope {
    return new Scope(more, this);
  }

  /** A context for cel-js in which at least these variables are converted. */
  contextFor(variables: readonly Variable[]): Map<string, unknown> {
    for (const name of variables) this.read(name);
    return this.converted;
  }

  private read(name: Variable): unknown {
    let value = this.converted.get(name);
    if (value !== undefined) return value;
    const fact = this.facts[name];
    if (fact === undefined) value = this.parent?.read(name);
    else value = name === 'now' ? new Date(Number(fact)) : toCel(fact);
    if (value !== undefined) this.converted.set(name, value);
    return value;
  }
}

export const scopeOf = (facts: Facts): Scope => new Scope(facts);
