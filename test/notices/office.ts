import { createHmac } from 'node:crypto';
import { Webhook } from 'standardwebhooks';
import { SECRET } from '../support/desk-config';
import { startTestGate } from '../support/gate';
import { freePort } from '../support/process';
import { serve } from '../support/providers/harness';
import { CHANNEL, SLACK_TOKEN, startSlack } from '../support/providers/slack';
import { startSmtp } from '../support/providers/smtp';
import { eventually } from '../support/wait';

const SIGNING_SECRET = 'a signing secret for tests';
/** `lead` is the emulated workspace's one member. */
const SLACK_IDS = { lead: 'U000000001', lead2: 'U2', treasurer: 'U3', stranger: 'U4' };

function readMail({ to, source }) {
  const [head, ...rest] = source.split('\r\n\r\n');
  const body = rest.join('\r\n\r\n');
  const bytes = /encoding: base64/i.test(head)
    ? Buffer.from(body, 'base64')
    : /encoding: quoted-printable/i.test(head)
      ? Buffer.from(
          body.replaceAll('=\r\n', '').replace(/=([\dA-F]{2})/g, (_, hex) => String.fromCharCode(parseInt(hex, 16))),
          'latin1',
        )
      : Buffer.from(body);
  return { to: to[0], head, subject: /^Subject: (.*)$/m.exec(head)[1], text: bytes.toString() };
}

export const buttonsOf = ({ blocks }) => blocks.find(({ type }) => type === 'actions')?.elements ?? [];
export const textOf = ({ blocks }) => blocks.map(({ text }) => text?.text ?? '').join('\n');

/** A gate that sends notices to an emulated Slack, a real SMTP server and a webhook. */
export function useOffice(change = () => {}) {
  const office = { hookStatus: 204 };
  beforeAll(async () => {
    office.slack = await startSlack();
    office.smtp = await startSmtp({ user: 'gate', password: 'a relay password' });
    office.hook = await serve((_, response) => office.hookStatus && response.writeHead(office.hookStatus).end());
    const port = await freePort();
    const configure = (config) => {
      config.url = `http://127.0.0.1:${port}`;
      config.notices = {
        slack: {
          token: SLACK_TOKEN,
          signing_secret: SIGNING_SECRET,
          channel: CHANNEL,
          url: `${office.slack.url}/api/`,
        },
        email: {
          host: '127.0.0.1',
          port: office.smtp.port,
          user: 'gate',
          password: 'a relay password',
          from: 'gate@example.com',
        },
        webhook: { url: office.hook.url, secret: SECRET },
      };
      for (const name of ['lead', 'lead2', 'treasurer']) config.people[name].slack_user = SLACK_IDS[name];
      for (const name of ['lead', 'treasurer', 'operator']) config.people[name].email = `${name}@example.com`;
      change(config);
    };
    office.gate = await startTestGate(configure, { port });
  });
  afterEach(() => office.gate.receiver.reset());
  afterAll(async () => {
    await office.gate?.close();
    await Promise.all([office.slack, office.smtp, office.hook].map((each) => each?.close()));
  });

  const messages = async ({ id }) =>
    (await office.slack.messages()).filter((each) => textOf(each).includes(id)).reverse();
  const mails = ({ id }) => office.smtp.mails.map(readMail).filter(({ text }) => text.includes(id));
  const hooks = ({ id }) =>
    office.hook.requests
      .filter(({ body }) => body.includes(id))
      .map(({ body, headers }) => ({ id: headers['webhook-id'], ...new Webhook(SECRET).verify(body, headers) }));
  const nth =
    (list) =>
    (action, count = 1) =>
      eventually(async () => {
        const found = await list(action);
        expect(found.length).toBeGreaterThanOrEqual(count);
        return found[count - 1];
      });

  /** A stand-in for Slack's side of a click, which the emulator does not have. */
  function press(who, button, { secret = SIGNING_SECRET, ageMs = 0 } = {}) {
    const payload = {
      type: 'block_actions',
      user: { id: SLACK_IDS[who] },
      channel: { id: CHANNEL },
      actions: [button],
    };
    const body = new URLSearchParams({ payload: JSON.stringify(payload) }).toString();
    const sentAt = Math.floor((office.gate.runtime.now() - ageMs) / 1000);
    const headers = {
      'content-type': 'application/x-www-form-urlencoded',
      'x-slack-request-timestamp': String(sentAt),
      'x-slack-signature': `v0=${createHmac('sha256', secret).update(`v0:${sentAt}:${body}`).digest('hex')}`,
    };
    return fetch(`${office.gate.url}/slack/interactions`, { method: 'POST', headers, body }).then(async (response) => {
      await response.text();
      return response.status;
    });
  }

  /** Gives what the gate then tells the person. */
  async function click(who, button) {
    const told = () => office.slack.requests.filter(({ url }) => url.endsWith('chat.postEphemeral'));
    const earlier = told().length;
    expect(await press(who, button)).toBe(200);
    const answer = await eventually(() => new URLSearchParams(told()[earlier].body));
    expect(answer.get('user')).toBe(SLACK_IDS[who]);
    return answer.get('text');
  }

  const records = async (channel, { id }) =>
    (await office.gate.runtime.store.read(`notice-${channel}-${id.slice(4)}`)).map(({ body }) => JSON.parse(body));

  return Object.assign(office, {
    messages,
    mails,
    hooks,
    press,
    click,
    records,
    message: nth(messages),
    mail: nth(mails),
    call: nth(hooks),
  });
}
