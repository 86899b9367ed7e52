import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tokenOf } from '../support/desk-config';
import { runCli } from '../support/process';

export const asAuditor = (gate, args) =>
  runCli(args, { env: { DEEDGATE_URL: gate.url, DEEDGATE_TOKEN: tokenOf('auditor') } });

export const linesIn = (text) =>
  text
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));

/** A copy of the gate's configuration, changed. */
export function proposal(gate, change) {
  const config = structuredClone(gate.config);
  change(config);
  return config;
}

export function proposalFile(gate, change) {
  const file = join(gate.dataDir, 'proposed.yaml');
  writeFileSync(file, JSON.stringify(proposal(gate, change), null, 1));
  return file;
}
