import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { join } from 'node:path';
import { ROOT, runNode } from '../support/process';
import { newProject, nodeCommand } from './project';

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

test.each(SCENARIOS)('the conformance scenario %s passes', async (scenario) => {
  const { code, stdout } = await runNode(
    [
      ...['--import', join(__dirname, 'glob-for-node-20.mjs')],
      join(ROOT, 'node_modules/@modelcontextprotocol/conformance/dist/index.js'),
      ...['server', '--url', `http://127.0.0.1:${proxy.address().port}/mcp`, '--scenario', scenario],
    ],
    { cwd: project.cwd },
  );
  expect(stdout).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed, 0 warnings/);
  expect(code).toBe(0);
});
