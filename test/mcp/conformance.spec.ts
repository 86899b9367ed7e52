import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { ROOT, runNode } from '../support/process';
import { newProject, nodeCommand } from './project';

/** docs/mcp.md says why the others do not apply. */
const SCENARIOS = [
  'server-initialize',
  'ping',
  'tools-list',
  'tools-call-simple-text',
  'tools-call-image',
  'tools-call-audio',
  'tools-call-embedded-resource',
  'tools-call-mixed-content',
  'tools-call-error',
  'tools-call-with-progress',
  'json-schema-2020-12',
  'server-sse-multiple-streams',
  'dns-rebinding-protection',
];

let project, proxy;

beforeAll(async () => {
  project = newProject();
  await project.run(['init', '--mcp', nodeCommand(join(__dirname, 'conformance-server.mjs')), '--read', '*']);
  const { url } = await project.serve();
  const authorization = `Bearer ${project.secrets().DEEDGATE_AGENT_TOKEN}`;
  // The conformance program cannot send a token, so this adds one, and changes nothing else.
  proxy = createServer((incoming, outgoing) => {
    const options = { method: incoming.method, headers: { ...incoming.headers, authorization }, agent: false };
    const onward = request(`${url}/mcp`, options, (reply) =>
      reply.pipe(outgoing.writeHead(reply.statusCode, reply.headers)),
    );
    incoming.pipe(onward.on('error', () => outgoing.destroy()));
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
}, 180_000);

afterAll(async () => {
  proxy?.close().closeAllConnections();
  await project.remove();
});

test('the conformance scenarios for a tools server pass', async () => {
  const { stdout } = await runNode(
    [
      ...['--import', join(__dirname, 'glob-for-node-20.mjs')],
      join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js'),
      ...['server', '--url', `http://127.0.0.1:${proxy.address().port}/mcp`, '--suite', 'all'],
    ],
    { cwd: project.cwd },
  );
  const passed = [...stdout.matchAll(/ ([\w-]+): [1-9]\d* passed, 0 failed$/gm)].map(([, scenario]) => scenario);
  expect(passed).toEqual(SCENARIOS);
}, 180_000);
