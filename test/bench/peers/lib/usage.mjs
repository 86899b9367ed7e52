// Memory and CPU of a set of processes and their descendants, from Linux's /proc.
import { readdirSync, readFileSync } from 'node:fs';

const MS_PER_TICK = 10;

function read(pid, file) {
  try {
    return readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return ''; // It has just exited.
  }
}

/** The fields of /proc/PID/stat that follow the command name. */
const stat = (pid) =>
  read(pid, 'stat')
    .replace(/^.*\) /s, '')
    .split(' ')
    .map(Number);
const sum = (numbers) => numbers.reduce((total, n) => total + n, 0);

export function withDescendants(pids) {
  const parents = readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .map((name) => [Number(name), stat(name)[1]]);
  const found = new Set(pids);
  for (const pid of found) for (const [child, parent] of parents) if (parent === pid) found.add(child);
  return [...found];
}

/** User and system time, including that of children already reaped. */
export const cpuMs = (pids) => sum(withDescendants(pids).flatMap((pid) => stat(pid).slice(11, 15))) * MS_PER_TICK;

export function memory(pids) {
  const rollups = withDescendants(pids).map((pid) => read(pid, 'smaps_rollup'));
  const mib = (pattern) => sum(rollups.map((text) => Number(pattern.exec(text)?.[1] ?? 0))) / 1024;
  return { rssMiB: mib(/^Rss:\s+(\d+)/m), pssMiB: mib(/^Pss:\s+(\d+)/m) };
}
