import { evolveRun, hasStep, NEW_RUN, takeSteps } from './run-state';

const budget = { max_steps: 1000, max_repeats: 3 };
const asked = (action, fingerprint = action) => ({ step: { action, fingerprint }, budget });
const after = (run, steps) => takeSteps(run, steps).reduce(evolveRun, run);

test.each([10, 127, 128, 300])('a run of %i steps knows each, and counts repeats among all of them', (length) => {
  const ids = Array.from({ length }, (_, n) => `step ${n}`);
  const run = after(
    NEW_RUN,
    ids.map((id, n) => asked(id, n === 0 || n === length - 1 ? 'same' : id)),
  );
  expect(ids.filter((id) => !hasStep(run, id))).toEqual([]);
  expect(takeSteps(run, [asked(ids[0]), asked(ids.at(-1))])).toEqual([]);

  const stopped = after(run, [asked('third', 'same'), asked('fourth', 'same'), asked('other')]);
  expect([stopped.stopped, stopped.steps.length, hasStep(run, 'third')]).toEqual(['loop', length + 1, false]);
});
