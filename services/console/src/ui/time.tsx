import { useSyncExternalStore } from 'react';
import { dateAndTime, roughly } from './format';

const SOON_MS = 3_600_000;

const listeners = new Set<() => void>();
let now = Date.now();
setInterval(() => {
  now = Date.now();
  for (const listener of listeners) listener();
}, 1000);

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** Renders again only when what it derives from the time changes. */
const useClock = <T,>(derive: (now: number) => T) => useSyncExternalStore(subscribe, () => derive(now));

export function Ago({ at, suffix = ' ago' }: { at: string; suffix?: string }) {
  const age = useClock((now) => roughly(now - Date.parse(at)));
  return (
    <time dateTime={at} title={dateAndTime(at)}>
      {age + suffix}
    </time>
  );
}

export function TimeLeft({ until }: { until: string }) {
  const left = useClock((now) => roughly(Date.parse(until) - now));
  const soon = useClock((now) => Date.parse(until) - now < SOON_MS);
  return (
    <time dateTime={until} title={`Expires ${dateAndTime(until)}`} className={soon ? 'urgent' : undefined}>
      {left} left
    </time>
  );
}

export const Moment = ({ at }: { at: string }) => <time dateTime={at}>{dateAndTime(at)}</time>;
