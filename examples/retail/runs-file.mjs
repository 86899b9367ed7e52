import { readFileSync } from 'node:fs';
import { z } from 'zod';

const Name = z.string().trim().min(1);
const Call = z.object({ tool: Name, arguments: z.record(z.string(), z.json()), result: z.string() });
const Run = z.object({ run_id: Name, user_id: Name, calls: z.array(Call) });

function parseRun(line) {
  const { data, error } = Run.safeParse(JSON.parse(line));
  if (error) throw new Error(`${error.issues[0].path.join('.') || 'the line'}: ${error.issues[0].message}`);
  return data;
}

/** Reads JSON Lines, one run a line: `{run_id, user_id, calls: [{tool, arguments, result}]}`. */
export function readRuns(file) {
  const runs = new Map();
  const lines = new TextDecoder('utf-8', { fatal: true }).decode(readFileSync(file)).split(/\r\n|\r|\n/);
  for (const [index, line] of lines.entries()) {
    if (!line.trim()) continue;
    try {
      const run = parseRun(line);
      if (runs.has(run.run_id)) throw new Error(`an earlier line has the run_id ${JSON.stringify(run.run_id)} too`);
      runs.set(run.run_id, run);
    } catch (error) {
      throw new Error(`${file}:${index + 1}: ${error.message}. Each line must hold one run, as JSON`);
    }
  }
  if (runs.size === 0) throw new Error(`${file} holds no runs`);
  return [...runs.values()];
}
