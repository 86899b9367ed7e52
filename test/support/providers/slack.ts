import { sendJson, serve } from './harness';

export const SLACK_TOKEN = 'xoxb-test-0123456789';
export const CHANNEL = 'C000000001';

/** The `emulate` package's Slack. `failNext` makes the next request fail as Slack does: with a 200 and a code. */
export async function startSlack() {
  const { createEmulator } = await nativeImport('emulate');
  const seed = { tokens: { [SLACK_TOKEN]: { login: 'U000000001' } } };
  const emulator = await createEmulator({ service: 'slack', port: 0, seed });
  const forward = async (path, body, type = 'application/json', authorization = `Bearer ${SLACK_TOKEN}`) => {
    const headers = { authorization, 'content-type': type };
    return (await fetch(`${emulator.url}${path}`, { method: 'POST', headers, body })).json();
  };
  const codes = [];
  const front = await serve(async ({ url, headers, body }, response) => {
    const error = codes.shift();
    const reply = error
      ? { ok: false, error }
      : await forward(url, body, headers['content-type'], headers.authorization);
    sendJson(response, 200, reply);
  });
  const api = (method, args) => forward(`/api/${method}`, JSON.stringify(args));
  return {
    ...front,
    api,
    failNext: (code) => codes.push(code),
    messages: async () => (await api('conversations.history', { channel: CHANNEL, limit: 1000 })).messages,
    close: () => Promise.all([front.close(), emulator.close()]),
  };
}
