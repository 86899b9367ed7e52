import { type ControlView, type Halt } from '@deedgate/contracts';
import { connect } from '../client';
import { confirm, print } from '../terminal';
import { asJson, oneLine } from '../terminal-text';
import type { Scope } from './control';

const effectsOf = ({ agent, tool }: Pick<Halt, 'agent' | 'tool'>) =>
  ['all effects', agent && `of agent ${agent}`, tool && `of tool ${tool}`].filter(Boolean).join(' ');

function report(control: ControlView, json?: boolean): void {
  if (json) return print(asJson(control));
  if (control.halts.length === 0) print('No halt is in force.');
  for (const halt of control.halts) {
    print(
      oneLine(`Halted: ${effectsOf(halt)}, by ${halt.by} since ${halt.at}${halt.reason ? `: ${halt.reason}` : ''}`),
    );
  }
}

/** Never asks: a halt is for emergencies, and loses nothing. */
export async function halt({ agent, tool, reason, json }: Scope & { reason: string }): Promise<void> {
  report(await connect().halt({ agent, tool, reason }), json);
}

export async function resume({ agent, tool, reason, json, yes }: Scope & { yes?: boolean }): Promise<void> {
  const gate = connect();
  await confirm(`Resume ${effectsOf({ agent, tool })}? Those that are held will run.`, { yes });
  report(await gate.resume({ agent, tool, reason }), json);
}
