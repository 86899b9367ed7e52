// A stand-in upstream server, with the tools that the conformance scenarios call.
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';

const text = (value) => ({ type: 'text', text: value });
const image = { type: 'image', mimeType: 'image/png', data: Buffer.from('a picture').toString('base64') };
const audio = { type: 'audio', mimeType: 'audio/wav', data: Buffer.from('a sound').toString('base64') };
const resource = { type: 'resource', resource: { uri: 'test://note', mimeType: 'text/plain', text: 'A note' } };

const RESULTS = {
  test_simple_text: { content: [text('Some text')] },
  test_image_content: { content: [image] },
  test_audio_content: { content: [audio] },
  test_embedded_resource: { content: [resource] },
  test_multiple_content_types: { content: [text('Three things'), image, resource] },
  test_error_handling: { content: [text('It went wrong')], isError: true },
  test_tool_with_progress: { content: [text('Done')] },
  json_schema_2020_12_tool: { content: [text('Taken')] },
};

const SCHEMAS = {
  json_schema_2020_12_tool: {
    $schema: 'https://json-schema.org/draft/2020-12/schema',
    type: 'object',
    $defs: { address: { type: 'object', properties: { street: { type: 'string' }, city: { type: 'string' } } } },
    properties: { name: { type: 'string' }, address: { $ref: '#/$defs/address' } },
    additionalProperties: false,
  },
};

serveStdio(() => {
  const server = new Server({ name: 'conformance', version: '1' }, { capabilities: { tools: {} } });
  const tools = Object.keys(RESULTS).map((name) => ({ name, inputSchema: SCHEMAS[name] ?? { type: 'object' } }));
  server.setRequestHandler('tools/list', () => ({ tools }));
  server.setRequestHandler('tools/call', ({ params }) => RESULTS[params.name]);
  return server;
});
