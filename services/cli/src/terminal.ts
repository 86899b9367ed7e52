export const print = (text: string) => void process.stdout.write(`${text}\n`);

export function fail(error: unknown): void {
  process.stderr.write(`error: ${error instanceof Error ? error.message : String(error)}\n`);
  process.exitCode = 1;
}

/** Whether a person is there to answer. */
export const atTerminal = () => process.stdin.isTTY === true && process.stderr.isTTY === true;

/** Asks on stderr, so that stdout stays the command's output. Ending the input answers no. */
export async function agrees(question: string): Promise<boolean> {
  const { createInterface } = await import('node:readline/promises');
  const lines = createInterface({ input: process.stdin, output: process.stderr });
  const ended = new Promise<string>((resolve) => lines.once('close', () => resolve('')));
  const answer = await Promise.race([lines.question(`${question} [y/N] `).catch(() => ''), ended]);
  lines.close();
  return /^y(es)?$/i.test(answer.trim());
}

/** Stops the command unless the person agrees. A script is not asked. */
export async function confirm(question: string, { yes }: { yes?: boolean } = {}): Promise<void> {
  if (!yes && atTerminal() && !(await agrees(question))) throw new Error('Not confirmed; nothing was changed');
}
