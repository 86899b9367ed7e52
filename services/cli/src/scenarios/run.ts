import type { Config } from '@deedgate/config';
import { fits } from './fits';
import { type Effect, Failure, type Placed, type Scenario } from './format';
import { Regression } from './regression';
import { Stage } from './stage';
import { Player } from './steps';
import type { World } from './world';

export interface Outcome {
  scenario: Scenario;
  seconds: number;
  failure?: string;
}

const listed = (calls: Effect[]) => calls.map((one) => `${one.tool} ${JSON.stringify(one.with)}`).join(', ') || 'none';

async function playAll<T>(file: string, parts: Placed<T>[], player: { play(part: T): Promise<void> }, world: World) {
  for (const part of parts) {
    const fault = await player.play(part).then(
      () => undefined,
      (error: unknown) => (error instanceof Error ? error.message : String(error)),
    );
    // A read with no reply is the cause of whatever else went wrong, and may be why a denial seemed right.
    const unscripted = world.unscripted.slice(0, 1);
    if (unscripted.length > 0)
      throw new Failure(file, part.line, `the gate read ${listed(unscripted)}, and "tools" has no reply for that.`);
    if (fault !== undefined) throw new Failure(file, part.line, fault);
  }
}

async function play(stage: Stage, scenario: Scenario): Promise<void> {
  const { file, steps, trace, effects } = scenario;
  const { world } = stage;
  if (trace) await playAll(trace.file, trace.calls, new Regression(stage, scenario), world);
  else await playAll(file, steps, new Player(stage, scenario), world);
  if (effects && !fits(effects.list, world.effects))
    throw new Failure(
      file,
      effects.line,
      `expected the effects ${listed(effects.list)}; got ${listed(world.effects)}.`,
    );
}

export async function runScenario(config: Config, scenario: Scenario): Promise<Outcome> {
  const started = performance.now();
  const failure = await Stage.use(config, scenario, (stage) => play(stage, scenario)).then(
    () => undefined,
    (error: unknown) => {
      if (error instanceof Failure) return error.message;
      throw error;
    },
  );
  return { scenario, seconds: (performance.now() - started) / 1000, failure };
}
