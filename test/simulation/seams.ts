import crypto from 'node:crypto';
import { syncBuiltinESMExports } from 'node:module';
import timers from 'node:timers/promises';

/** Hands this process's timers and randomness to the schedule in progress, so the product needs no switch for it. */
export function takeOverNode(running) {
  const later = (run, ms = 0) => {
    const { scheduler } = running();
    const step = scheduler.after(ms, scheduler.current, run);
    return { step, unref: returnThis };
  };
  const hex = () => running().dice.bits().toString(16).padStart(8, '0');

  globalThis.setTimeout = later;
  globalThis.clearTimeout = (timer) => timer && (timer.step.cancelled = true);
  timers.setTimeout = (ms) => new Promise((resolve) => later(resolve, ms));
  crypto.randomUUID = () => `${hex()}-0000-4000-8000-0000${hex()}`;
  crypto.randomBytes = (size) => Buffer.alloc(size, hex() + hex(), 'hex');
  syncBuiltinESMExports();
}

function returnThis() {
  return this;
}
