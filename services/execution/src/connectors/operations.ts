import type { Json } from '@deedgate/contracts';
import type { z } from 'zod';
import type { Call, Outcome } from './connector';

/** A call that cannot be made. Thrown before anything has changed, it becomes `refused`. */
export class Refusal extends Error {}

export function argumentsOf<Args>(input: z.ZodType<Args>, call: Call): Args {
  const { data, error } = input.safeParse(call.payload);
  if (!error) return data;
  throw new Refusal(error.issues.map(({ path, message }) => `${path.join('.') || 'payload'}: ${message}`).join('; '));
}

export function operationOf<Found>(operations: Record<string, Found>, { operation }: Call): Found {
  const found = Object.hasOwn(operations, operation) ? operations[operation] : undefined;
  if (found) return found;
  throw new Refusal(`This connector has no operation "${operation}". It has: ${Object.keys(operations).join(', ')}.`);
}

export interface Operation<Client> {
  describe(call: Call): Json;
  run(client: Client, call: Call): Promise<Outcome>;
}

/** Gives `run` and `describe` typed arguments, checked afresh since a rulebook may loosen a preset's schema. */
export const operation = <Client, Args>(
  { input }: { input: z.ZodType<Args> },
  describe: (args: Args, call: Call) => Json,
  run: (client: Client, args: Args, call: Call) => Promise<Outcome>,
): Operation<Client> => ({
  describe: (call) => describe(argumentsOf(input, call), call),
  run: (client, call) => run(client, argumentsOf(input, call), call),
});

export const done = (result: Json): Outcome => ({ kind: 'done', result });
