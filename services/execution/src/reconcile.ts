import type { Rulebook } from '@deedgate/contracts';
import { type ActionState, effectFact, toolIn } from '@deedgate/domain';
import { argumentsOf, holds, RuleError, scopeFor } from '@deedgate/rules';
import { recourseOf } from './effects';
import { afterAttempt, afterFollow, afterMiss, reportOf } from './outcomes';
import { effectCallOf } from './tools';
import { ACTOR, type Workbench } from './workbench';

/** A claim has passed its deadline with no word from its holder, who may have sent the effect. */
export async function abandon(bench: Workbench, state: ActionState): Promise<ActionState> {
  const { control, now } = bench.runtime;
  const recourse = recourseOf(bench.tools.bind((await control.current()).rulebook, state.request.tool));
  const outcome = { kind: 'ambiguous', error: 'The gate stopped or stalled while this was being sent.' } as const;
  return (await bench.commit(state, afterAttempt(state, state.attempt?.number ?? 0, outcome, recourse, now()))).state;
}

/** The lookup's reply, if it shows that the effect happened. */
async function lookUp(bench: Workbench, rulebook: Rulebook | undefined, state: ActionState) {
  const lookup = toolIn(rulebook, state.request.tool)?.verify;
  if (!lookup) return undefined;
  const scope = scopeFor(state, bench.runtime.now());
  try {
    const outcome = await bench.read(
      rulebook,
      lookup.tool,
      state,
      argumentsOf(lookup.args, scope.with({ result: state.report?.result }), 'verify'),
    );
    const { result = null } = reportOf(outcome);
    return outcome.kind === 'done' && holds(lookup.when, scope.with({ result, is_error: false }), 'verify')
      ? { result }
      : undefined;
  } catch (error) {
    if (error instanceof RuleError) return undefined;
    throw error;
  }
}

export async function verify(bench: Workbench, state: ActionState): Promise<ActionState> {
  const { control, now } = bench.runtime;
  const { rulebook } = await control.current();
  const found = await lookUp(bench, rulebook, state);
  const report = found && { ...found, after: await bench.watchedAfter(rulebook, state) };
  return (
    await bench.commit(
      state,
      report ? [effectFact(state, 'succeeded', now(), report, 'lookup')] : afterMiss(state, now()),
    )
  ).state;
}

/** Asks the provider how an effect that it called pending has ended. */
export async function follow(bench: Workbench, state: ActionState): Promise<ActionState> {
  const { control, now } = bench.runtime;
  const { rulebook } = await control.current();
  const bound = bench.tools.bind(rulebook, state.request.tool);
  const pending = state.report?.result;
  const outcome =
    bound &&
    pending !== undefined &&
    (await bound.connector.follow?.(effectCallOf(bound, state), pending, bound.timeoutMs));
  if (!outcome) return (await bench.commit(state, [effectFact(state, 'unknown', now(), state.report)])).state;
  const after = outcome.kind === 'done' ? await bench.watchedAfter(rulebook, state) : undefined;
  return (await bench.commit(state, afterFollow(state, outcome, now(), after))).state;
}

/** Marks the effect that a successful undo undid. */
export async function link(bench: Workbench, state: ActionState): Promise<ActionState> {
  await bench.runtime.actions.update(state.request.undoes?.action ?? '', ACTOR, (effect) =>
    effect.undoneBy ? [] : [{ type: 'action.undone', data: { by: state.id } }],
  );
  return (await bench.commit(state, [{ type: 'undo.linked', data: {} }])).state;
}
