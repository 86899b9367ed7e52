import { createHash, generateKeyPairSync } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { SERVICES } from '@deedgate/contracts';
import { Ajv } from 'ajv';
import { parse } from 'yaml';
import { ConfigError, configJsonSchema, directoryOf, loadConfig, parseConfig } from './index';

const FILE = `agents:
  bot: { boundary: effect-bearing, token: "\${BOT_TOKEN}" }
people:
  lead: { roles: [lead], token: "\${LEAD_TOKEN}" }
connectors:
  desk: { type: webhook, url: "http://127.0.0.1:9000/tools", secret: "\${DESK_SECRET}" }
tools:
  get: { connector: desk, risk: internal-read }
  set:
    connector: desk
    risk: internal-write
    reversibility: reversible
    input: { type: object, required: [id] }
    resource: "'ticket:' + args.id"
    observe: { tool: get, args: { id: args.id } }
    undo: { tool: set, args: { status: before.status } }
    review: { role: lead }
policy:
  grants:
    - id: work
      agents: [bot]
      tools: [set]
      user: user != ''
`;
const ENV = { BOT_TOKEN: 'hush-bot', LEAD_TOKEN: 'hush-lead', DESK_SECRET: `whsec_${'hush'.repeat(8)}` };
const sha256 = (text) => createHash('sha256').update(text).digest('hex');
const load = (text, options = {}) =>
  parseConfig(text, { fileName: 'gate.yaml', env: ENV, services: SERVICES, ...options });

/** The file with pairs of old and new text swapped; an empty old text appends. */
function edit(...swaps) {
  let text = FILE;
  for (let index = 0; index < swaps.length; index += 2) {
    expect(text).toContain(swaps[index]);
    text = swaps[index] ? text.replace(swaps[index], () => swaps[index + 1]) : text + swaps[index + 1];
  }
  return text;
}

function problems(text, options) {
  try {
    load(text, options);
    return [];
  } catch (error) {
    if (!(error instanceof ConfigError)) throw error;
    expect(error.message).not.toContain('hush');
    return error.message.split('\n');
  }
}

describe('a good file', () => {
  it('gives identities, connectors and a rulebook without secrets', () => {
    const config = load(FILE);
    expect(config.agents.get('bot')).toEqual({
      boundary: 'effect-bearing',
      token_hashes: [sha256('hush-bot')],
      public_keys: [],
    });
    expect(config.people.get('lead')).toEqual({ roles: ['lead'], token_hashes: [sha256('hush-lead')] });
    expect(config.connectors.get('desk')).toMatchObject({ type: 'webhook', secret: [ENV.DESK_SECRET] });
    expect(config.rulebook.tools.set).toMatchObject({ timeout: '10s', review: { role: 'lead', quorum: 1 } });
    expect(JSON.stringify(config.rulebook)).not.toContain('hush');
    expect(directoryOf(config).roles).toEqual(new Map([['lead', { people: 1, services: 0 }]]));
  });

  it.each([
    ['a BOM and CRLF', `\uFEFF${FILE.replaceAll('\n', '\r\n')}`],
    ['blank headings', `${FILE}  denials:\n  limits:\nruns:\nreviewer_services:\n`],
    ['other letter case', edit('internal-write', 'Internal-Write', 'webhook', 'WEBHOOK')],
    ['one name for a list', edit('[bot]', 'bot', '[lead]', 'lead')],
    ['no for false', edit('    input:', '    repeatable: no\n    input:')],
    ['a merged anchor', `x-desk: &desk { connector: desk }\n${edit('    connector: desk', '    <<: *desk')}`],
    ['a hash for a token', edit('token: "${BOT_TOKEN}"', `token_sha256: ${sha256('hush-bot').toUpperCase()}`)],
  ])('reads the same with %s', (_, text) => expect(load(text)).toEqual(load(FILE)));

  it('takes scalars as expressions, and numbers as names, as they were typed', () => {
    const limit = '  limits:\n    - { id: 1.10, per: user, window: 1d, sum: 1, max: 5 }\n';
    const text = edit(
      'bot:',
      '007:',
      '[bot]',
      '[007]',
      "user != ''",
      'true',
      'status: before.status',
      'n: 5, to: null',
      '',
      limit,
    );
    const { agents, rulebook } = load(text);
    expect([...agents.keys()]).toEqual(['007']);
    expect(rulebook.policy).toMatchObject({
      grants: [{ agents: ['007'], user: 'true' }],
      limits: [{ id: '1.10', sum: '1' }],
    });
    expect(rulebook.tools.set.undo.args).toEqual({ n: '5', to: 'null' });
  });

  it.each([
    [
      'a denial that tests the tool first',
      edit('[set]', '["*"]', '', `  denials:\n    - { id: d, when: "tool == 'set' && before.hold" }\n`),
    ],
    [
      'a wildcard denial beside a read that nobody is granted',
      edit('', '  denials:\n    - { id: d, when: before.hold }\n'),
    ],
    [
      'an ungranted tool with no role',
      edit('policy:', '  drop: { connector: desk, risk: privileged, reversibility: irreversible }\npolicy:'),
    ],
  ])('may hold %s', (_, text) => expect(problems(text)).toEqual([]));

  it('fits the schema for editors, which catches a typo', () => {
    const validate = new Ajv({ strict: false, validateFormats: false }).compile(configJsonSchema());
    expect(validate(parse(FILE))).toBe(true);
    expect(validate(parse(edit('user:', 'usr:')))).toBe(false);
  });
});

describe('a faulty file', () => {
  const rule = (kind, fields) => ['', `  ${kind}:\n    - { id: r, ${fields} }\n`];
  it.each([
    [['    risk: internal-write', '\trisk: internal-write'], /^gate.yaml:11:1: .*tabs/],
    [['    input:', '    risk: internal-write\n    input:'], /:13:5: .*duplicate/],
    [["user != ''", '! has(args.x)'], /:23:\d+: .*leading "!"/],
    [['[set]', '[*hush]'], /:22:15: .*alias/],
    [['"${BOT_TOKEN}"', '${BOT_TOKEN}'], /:2:\d+: .*double quotes/],
    [['token: "${BOT_TOKEN}"', 'token:hush'], /:2:36: .*space after each colon/],
    [['policy:', 'polcy:'], /:18:1: .*"polcy". Did you mean "policy"/],
    [['reversibility:', 'reversability:'], /:12:5: .*Did you mean "reversibility"/],
    [['undo: { tool', 'undo: { tol'], /:16:13: .*Did you mean "tool"/],
    [['internal-write', 'internal_write'], /:11:11: .*must be one of.*Did you mean "internal-write"/],
    [['    risk: internal-write\n', ''], /:9:3: tools.set has no "risk"/],
    [['type: webhook', 'type: webhok'], /:6:17: connectors.desk.type must be one of: .*webhook/],
    [["user != ''", ''], /:23:7: .*user is empty/],
    [['    input:', '    timeout: 10\n    input:'], /:13:14: .*with a unit/],
    [['    connector: desk', '    connector: dsk'], /:10:16: .*unknown connector "dsk". Did you mean "desk"/],
    [['[set]', '[set, sett]'], /:22:20: .*unknown tool "sett". Did you mean "set"/],
    [['[set]', '["x*"]'], /matches none/],
    [['[bot]', '[robot]'], /:21:16: .*unknown agent/],
    [['role: lead', 'role: leed'], /:17:21: .*nobody holds. Did you mean "lead"/],
    [['role: lead', 'role: lead, escalate: { after: 1h, role: chief }'], /"chief", which nobody holds/],
    [['role: lead', 'role: lead, quorum: 2'], /quorum of 2, but only 1/],
    [['BOT_TOKEN', 'OTHER'], /:2:43: agents.bot.token needs OTHER, which is not set/],
    [['BOT_TOKEN', 'BOT_TOKEN:-hush'], /not a variable/],
    [['"${BOT_TOKEN}"', '""'], /token is empty/],
    [['LEAD_TOKEN', 'BOT_TOKEN'], /:4:33: people.lead has the same token as agents.bot/],
    [['DESK_SECRET', 'BOT_TOKEN'], /secret must be "whsec_"/],
    [["user != ''", "usr != ''"], /:23:13: .*Did you mean "user"/],
    [["user != ''", 'user'], /must give true or false/],
    [["user != ''", "user == '${BOT_TOKEN}'"], /rules go into the log/],
    [["user != ''", 'before.owner == user'], /uses "before", which does not exist yet/],
    [['id: args.id', 'id: result.id'], /observe.args.id uses "result"/],
    [["user: user != ''", 'result: result.ok'], /is for reads/],
    [['[set]', '[get]', "user: user != ''", 'resource: before.open'], /no "observe" on get/],
    [['[set]', '["*"]', ...rule('denials', 'when: before.hold')], /no "observe" on get.*List only tools/],
    [['required:', 'requires:'], /:13:5: .*Did you mean "required"/],
    [['    reversibility: reversible\n', ''], /no "reversibility"/],
    [['internal-read', 'internal-read, reversibility: reversible'], /only reads/],
    [['{ tool: set, args: { status: before.status } }', '{ manual: Call us }'], /no undo tool/],
    [[': reversible', ': compensatable', '    undo:', '    #'], /compensatable but has no undo/],
    [['tool: get', 'tool: set'], /has an effect. Name a tool that reads/],
    [['tool: set', 'tool: get'], /only reads. Name a tool with an effect/],
    [['    resource:', '    #'], /"observe" but no "resource"/],
    [[': reversible', ': irreversible', '    review:', '    #'], /since it is irreversible, but has no review.role/],
    [['effect-bearing', 'review-only', '    review:', '    #'], /review-only agent bot/],
    [
      ['internal-read', 'internal-read, untrusted: true', '[set]', '[get, set]', '    review:', '    #'],
      /granted to bot along with the untrusted get, but has no review.role/,
    ],
    [
      [
        ': reversible',
        ': irreversible',
        'role: lead',
        'role: fraud',
        '',
        'reviewer_services: { f: { roles: [fraud] } }',
      ],
      /only reviewer services hold/,
    ],
    [['', '  denials: [{ id: work }]'], /:24:19: .*already that of policy.grants\[0\]/],
    [['policy:', '  deedgate_status: { connector: desk, risk: read-only }\npolicy:'], /gate itself/],
    [rule('limits', 'tools: [get], per: run, window: 1h, max: 1'), /limits apply to effects/],
    [rule('reviews', 'tools: [get], role: lead'), /reviews apply to effects/],
    [['    risk: ', '    risk:\u00A0'], /:11:9: .*no-break space/],
  ])('with %j has one problem', (swaps, message) => {
    expect(problems(edit(...swaps))).toEqual([expect.stringMatching(message)]);
  });

  it('has every problem listed, in the order of its lines', () => {
    const text = edit(
      'BOT_TOKEN',
      'A',
      '    input:',
      '    timeut: 1s\n    input:',
      'tool: get',
      'tool: got',
      '[bot]',
      '[b]',
    );
    expect(problems(text).map((line) => line.split(':')[1])).toEqual(['2', '13', '16', '22']);
  });

  const laughs = (wrap) =>
    Array.from({ length: 30 }, (_, n) => `x-${n}: &a${n} ${n ? wrap(`*a${n - 1}, `.repeat(9)) : '{ a: 1 }'}`).join(
      '\n',
    );
  it.each([
    ['nothing', '# empty\n', /no sections/],
    ['too much', '#'.repeat(1_100_000), /1 MiB/],
    ['deep nesting', `a: ${'['.repeat(100)}${']'.repeat(100)}`, /nested/],
    ['a cycle', 'x-a: &a [*a]', /nested/],
    ['multiplying aliases', laughs((aliases) => `[${aliases}]`), /repeat too much/],
    ['multiplying merges', laughs((aliases) => `{ <<: [${aliases}] }`), /repeat too much/],
  ])('is refused for holding %s', (_, text, message) =>
    expect(problems(text)).toEqual([expect.stringMatching(message)]),
  );
});

describe('secrets', () => {
  it.each([
    [[], {}, 0, 0],
    [['policy', 'relay'], {}, 0, 0],
    [['execution'], { DESK_SECRET: ENV.DESK_SECRET }, 0, 1],
    [['intake'], { BOT_TOKEN: 'a', LEAD_TOKEN: 'b' }, 1, 0],
  ])('%j needs only %j', (services, env, tokens, connectors) => {
    const config = load(FILE, { services, env });
    expect([config.agents.get('bot').token_hashes.length, config.connectors.size]).toEqual([tokens, connectors]);
    expect(config.rulebook).toEqual(load(FILE).rulebook);
  });

  it('are not needed to check the keys of a connector', () => {
    expect(problems(edit('url:', 'ulr:'), { services: [], env: {} })).toEqual([expect.stringMatching(/"url"/)]);
  });

  it('are filled in once, as text, and never in the rulebook', () => {
    const BOT_TOKEN = '", boundary: x } ${LEAD_TOKEN} $&';
    const text = edit(
      '"${BOT_TOKEN}"',
      '["${BOT_TOKEN}", "$${old}"]',
      '    input:',
      '    description: ${LEAD_TOKEN}\n    input:',
    );
    const config = load(text, { env: { ...ENV, BOT_TOKEN } });
    expect(config.agents.get('bot').token_hashes).toEqual([sha256(BOT_TOKEN), sha256('${old}')]);
    expect(config.rulebook.tools.set.description).toBe('${LEAD_TOKEN}');
  });

  it('come from a .env beside the file, under the real environment', () => {
    const folder = mkdtempSync(join(tmpdir(), 'config-'));
    const file = join(folder, 'gate.yaml');
    try {
      expect(() => loadConfig(file, { env: {}, services: [] })).toThrow(/no such file/);
      writeFileSync(file, FILE);
      writeFileSync(join(folder, '.env'), '\uFEFFBOT_TOKEN="saved"\r\n\r\n# note\r\nLEAD_TOKEN=old\r\n');
      const config = loadConfig(file, { env: { LEAD_TOKEN: 'real' }, services: ['review'] });
      expect(config.agents.get('bot').token_hashes).toEqual([sha256('saved')]);
      expect(config.people.get('lead').token_hashes).toEqual([sha256('real')]);
    } finally {
      rmSync(folder, { recursive: true });
    }
  });
});

describe('a public key', () => {
  const { publicKey, privateKey } = generateKeyPairSync('ed25519');
  const pem = publicKey.export({ type: 'spki', format: 'pem' });
  const jwk = publicKey.export({ format: 'jwk' });
  const withKey = (key) => edit('token: "${BOT_TOKEN}"', `public_key: ${JSON.stringify(key)}`);

  it.each([
    ['PEM', pem],
    ['PEM on one line', pem.replaceAll('\n', '\\n')],
    ['DER', publicKey.export({ type: 'spki', format: 'der' }).toString('base64')],
    ['raw bytes', Buffer.from(jwk.x, 'base64url').toString('base64')],
    ['a JWK', jwk],
    ['a list of JWK text', [JSON.stringify(jwk)]],
  ])('may be %s', (_, key) => expect(load(withKey(key)).agents.get('bot').public_keys).toEqual([pem]));

  it.each([
    ['private PEM', privateKey.export({ type: 'pkcs8', format: 'pem' })],
    ['a private JWK', privateKey.export({ format: 'jwk' })],
    ['of another curve', generateKeyPairSync('x25519').publicKey.export({ type: 'spki', format: 'pem' })],
  ])('may not be %s', (_, key) => expect(problems(withKey(key))).toEqual([expect.stringMatching(/Ed25519 public/)]));
});
