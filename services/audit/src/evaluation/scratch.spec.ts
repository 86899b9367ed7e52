import { NEW_RUN } from '@deedgate/domain';
import { openScratch } from './scratch';

test('a back-test remembers the last state of more runs than it keeps in memory', () => {
  const scratch = openScratch();
  const names = Array.from({ length: 1000 }, (_, n) => `run ${n}`);
  for (const round of ['first', 'second']) {
    for (const name of names) {
      const { steps } = scratch.runs.get(name) ?? NEW_RUN;
      scratch.runs.set(name, { ...NEW_RUN, steps: [...steps, { action: round, fingerprint: name }] });
    }
  }
  const remembered = names.map((name) => scratch.runs.get(name).steps.map((step) => Object.values(step).join(' of ')));
  scratch.close();
  expect(remembered).toEqual(names.map((name) => [`first of ${name}`, `second of ${name}`]));
});
