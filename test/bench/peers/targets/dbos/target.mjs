import { execFileSync } from 'node:child_process';
import { chownSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { httpTarget } from '../../lib/http-target.mjs';
import { findPostgres } from '../../setup.mjs';

/** PostgreSQL refuses to run as root. */
function unprivileged() {
  if (process.getuid() !== 0) return {};
  const id = (flag) => Number(execFileSync('id', [flag, 'nobody']));
  return { uid: id('-u'), gid: id('-g') };
}

async function prepare({ dir, freePort, spawn, waitFor }) {
  const bin = (name) => join(findPostgres(), name);
  const user = unprivileged();
  const data = join(dir, 'postgres');
  const port = String(await freePort());

  mkdirSync(data);
  if (user.uid) chownSync(data, user.uid, user.gid);
  execFileSync(bin('initdb'), ['-D', data, '-U', 'bench', '-A', 'trust', '-E', 'UTF8', '--no-locale'], {
    ...user,
    cwd: dir,
  });

  const settings = Object.entries({
    listen_addresses: '127.0.0.1',
    port,
    unix_socket_directories: '',
    fsync: 'on',
    synchronous_commit: 'on',
    shared_buffers: '256MB',
  }).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
  spawn('postgres', bin('postgres'), ['-D', data, ...settings], { ...user, stopSignal: 'SIGINT' });
  await waitFor(() =>
    execFileSync(bin('pg_isready'), ['-h', '127.0.0.1', '-p', port, '-U', 'bench', '-d', 'postgres']),
  );

  return { DATABASE_URL: `postgresql://bench@127.0.0.1:${port}/gate?sslmode=disable` };
}

export default httpTarget({ name: 'dbos', server: new URL('server.mjs', import.meta.url), prepare });
