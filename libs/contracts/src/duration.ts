import { z } from 'zod';

const UNIT_MS: Record<string, number> = { ms: 1, s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 };
const DURATION = /^(\d{1,5}(?:\.\d+)?)(ms|s|m|h|d)$/;

/** Milliseconds in a duration such as `10s`, or NaN for other text. */
export function durationMs(duration: string): number {
  const [, amount, unit = ''] = DURATION.exec(duration) ?? [];
  return Math.round(Number(amount) * (UNIT_MS[unit] ?? NaN));
}

const ADVICE = 'must be a positive duration with a unit, such as 500ms, 10s, 5m, 24h or 7d';
export const Duration = z
  .string(ADVICE)
  .regex(DURATION, { error: ADVICE, abort: true })
  .refine((text) => durationMs(text) > 0, ADVICE);

/** Past this, `setTimeout` fires at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** The wait that a `Retry-After` header asks for. It holds either seconds or a date. */
export function parseRetryAfter(header: string): number | undefined {
  const value = header.trim();
  const ms = /^\d+(\.\d+)?$/.test(value) ? Number(value) * 1000 : Date.parse(value) - Date.now();
  return Number.isFinite(ms) ? Math.max(0, ms) : undefined;
}
