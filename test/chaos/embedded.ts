import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { callersOf } from '../support/callers';
import { Member } from '../support/cluster/member';
import { deskConfig } from '../support/desk-config';
import { CLI, freePort } from '../support/process';
import { startReceiver } from '../support/receiver';

/** The embedded gate as a process of its own. With `diskMb`, its data lies on a file system of that size. */
export async function startEmbeddedProcess({ env = {}, diskMb = undefined } = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'deedgate-chaos-'));
  const [data, file, port] = [join(folder, 'data'), join(folder, 'deedgate.yaml'), await freePort()];
  const receiver = await startReceiver();
  mkdirSync(data);
  writeFileSync(file, JSON.stringify(deskConfig(receiver.url), null, 1));

  const serve = [process.execPath, CLI, 'serve', '--config', file, '--data', data, '--port', String(port)];
  const onSmallDisk = ['unshare', '-rm', 'sh', '-c', `mount -t tmpfs -o size=${diskMb}m none "$0" && exec "$@"`, data];
  const [program, ...args] = diskMb ? [...onSmallDisk, ...serve] : serve;
  const member = new Member({ program, args, env }, `http://127.0.0.1:${port}`);
  await member.start();
  return {
    ...callersOf(() => member.url),
    receiver,
    member,
    /** The data folder as the process sees it. */
    dataDir: () => `/proc/${member.child.pid}/root${data}`,
    async close() {
      await member.kill();
      await receiver.close();
      rmSync(folder, { recursive: true });
    },
  };
}
