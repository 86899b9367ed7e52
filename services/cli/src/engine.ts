import { setFlagsFromString } from 'node:v8';

/** For a process that serves calls for as long as it is left running. Call it after start-up, which is not worth optimising. */
export function tuneEngine(): void {
  // On a large machine V8 lets garbage grow to three times the live heap before it collects.
  setFlagsFromString('--heap-growing-percent=80');
  // Node 20 has no middle compiler, and would take many thousands of calls to optimise code that each runs once.
  if (process.versions.node.startsWith('20.')) setFlagsFromString('--interrupt-budget=10000');
}
