import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { pause } from './retry';

const START_WITHIN_MS = 120_000;
const OUTPUT_KEPT = 10_000;
const LISTENING = /"url":"([^"]+)".*The gate is listening/;

const isReady = (url: string) =>
  fetch(`${url}/health/ready`, { signal: AbortSignal.timeout(2000) }).then(
    (response) => response.ok,
    () => false,
  );

/** Runs Node with the arguments of a `deedgate serve`, and returns once that gate is ready. */
export async function launch(args: string[], env: NodeJS.ProcessEnv): Promise<{ url: string; stop(): Promise<void> }> {
  const child = spawn(process.execPath, args, {
    env: { ...env, DEEDGATE_LOG_LEVEL: 'info' },
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  let output = '';
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (output = (output + text).slice(-OUTPUT_KEPT)));
  }

  // A test that never calls stop() still leaves no gate behind.
  const end = () => child.kill();
  process.once('exit', end);
  let ended = false;
  const closed = once(child, 'close').finally(() => {
    process.off('exit', end);
    ended = true;
  });
  const stop = async () => {
    end();
    await closed;
  };

  let url: string | undefined;
  for (const deadline = Date.now() + START_WITHIN_MS; !ended && Date.now() < deadline; await pause(25)) {
    url ??= LISTENING.exec(output)?.[1];
    if (url && (await isReady(url))) return { url, stop };
  }
  await stop();
  throw new Error(`The gate did not start:\n${output}`);
}
