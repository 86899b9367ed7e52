// The least that a gate could add: a proxy for one client, which checks nothing, and only commits each message to
// SQLite before passing it on. Its arguments are the server's.
import Database from 'better-sqlite3';
import { spawn } from 'node:child_process';
import { createServer } from 'node:http';
import { createInterface } from 'node:readline';

const db = new Database('floor.db');
db.exec('PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE messages (line TEXT)');
const commit = db.prepare('INSERT INTO messages VALUES (?)');
const upstream = spawn(process.execPath, process.argv.slice(2), { stdio: ['pipe', 'pipe', 'ignore'] });
const waiting = new Map();

createInterface(upstream.stdout).on('line', (line) => {
  const { id } = JSON.parse(line);
  commit.run(line);
  waiting.get(id)?.setHeader('content-type', 'application/json').end(line);
  waiting.delete(id);
});

function forward(line, response) {
  const { id } = JSON.parse(line);
  commit.run(line);
  upstream.stdin.write(`${line}\n`);
  if (id === undefined) response.writeHead(202).end();
  else waiting.set(id, response);
}

const server = createServer((request, response) => {
  if (request.method !== 'POST') return response.writeHead(405).end();
  let line = '';
  request.setEncoding('utf8');
  request.on('data', (part) => (line += part)).on('end', () => forward(line, response));
}).listen(0, '127.0.0.1', () =>
  console.log(JSON.stringify({ msg: 'The floor is listening', url: `http://127.0.0.1:${server.address().port}` })),
);
