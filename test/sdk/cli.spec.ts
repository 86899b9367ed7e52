import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { finished } from '../package/built';
import { describeWith, program } from '../support/needs';
import { listen } from './listen';
import { useShop } from './shop';

const shop = useShop();
const envOf = (person) => ({
  PATH: process.env.PATH,
  DEEDGATE_URL: shop.gate.url,
  DEEDGATE_TOKEN: shop.gate.token(person),
});
const withEnv = (env, ...args) => finished(process.execPath, [shop.built.cli, ...args], { env });
const review = (...args) => withEnv(envOf('lead'), 'review', ...args);
const operator = (...args) => withEnv(envOf('operator'), ...args);
const ask = (tool = 'refund', payload = {}, options = {}) =>
  shop.run().request(tool, { id: shop.order, ...(tool === 'refund' && { amount: 5 }), ...payload }, options);
const statusOf = async ({ id }) => (await shop.lead.get(id)).status;
const oneLineError = (pattern) => ({
  code: 1,
  stdout: '',
  stderr: expect.stringMatching(new RegExp(`^error: .*${pattern}.*\n$`)),
});

test('lists, shows and approves', async () => {
  const { id, digest } = await ask('refund', {}, { reason: 'It came broken.' });
  await shop.waiting(1);
  expect((await review('list')).stdout).toMatch(
    new RegExp(`^${id} +awaiting_review .* bot +${shop.user} +refund`, 'm'),
  );
  expect(JSON.parse((await review('list', '--tool', 'refund', '--json')).stdout).items).toMatchObject([{ id }]);
  expect((await review('list', '--tool', 'set_note')).stdout).toBe('Nothing waits for you.\n');
  expect(JSON.parse((await review('show', id, '--json')).stdout)).toMatchObject({ id, digest });

  const { code, stdout } = await review('approve', id, '--comment', 'Fine', '--wait');
  expect(code).toBe(0);
  for (const shown of ['It came broken.', '"amount": 5', 'Charge the customer again.', digest, `${id}: succeeded`]) {
    expect(stdout).toContain(shown);
  }
  expect((await shop.lead.get(id)).reviews).toMatchObject([{ comment: 'Fine', digest }]);
});

test('shows all that an agent wrote, with nothing hidden and no line of its own', async () => {
  const text = `${'x'.repeat(6000)}\u202eevil\u200b\x1b[2J\x9b\nDigest  forged`;
  const { id } = await ask('delete_order', { text }, { reason: text, evidence_refs: ['\x1b]0;title\x07'] });
  await shop.waiting(1);
  const outputs = await Promise.all([review('show', id), review('list'), review('show', id, '--json')]);
  for (const { stdout } of outputs) {
    expect(stdout).toContain('x'.repeat(6000));
    expect(stdout).not.toMatch(/[\u202e\u200b\x1b\x9b]|^Digest +forged/m);
  }
  expect(outputs[0].stdout).toContain('⟨U+202E⟩evil⟨U+200B⟩⟨U+001B⟩[2J⟨U+009B⟩');
  expect(JSON.parse(outputs[2].stdout).payload.text).toBe(text);
});

test('edits from a file as Windows saves it, and then refuses the old digest', async () => {
  const action = await ask();
  const file = join(shop.built.folder, 'payload.json');
  writeFileSync(file, `\ufeff{\r\n"id": "${shop.order}", "amount": 3}\r\n`);
  expect(await review('edit', action.id, '{"amount": 1, "amount": 2}')).toEqual(oneLineError('amount: appears twice'));
  const edited = JSON.parse((await review('edit', action.id, `@${file}`, '--json')).stdout);
  expect(await review('approve', action.id, '--digest', action.digest)).toEqual(oneLineError('digest'));
  expect((await review('approve', action.id, '--digest', edited.digest, '--wait')).code).toBe(0);
  expect(shop.writes).toMatchObject([{ amount: 3 }]);
});

test('rejects, with a comment for the agent', async () => {
  const { id } = await ask();
  expect((await review('reject', id, '--comment', 'Too late')).code).toBe(0);
  expect((await shop.gate.agent('bot').get(id)).message).toContain('Too late');
  expect(await review('approve', id, '--json')).toEqual(oneLineError('rejected'));
});

test('releases an irreversible effect apart from its approval, or with it', async () => {
  const [first, second] = [await ask('delete_order'), await ask('delete_order', { id: 'other' })];
  expect((await review('approve', first.id)).stdout).toContain(`deedgate review release ${first.id}`);
  expect(shop.writes).toEqual([]);
  await review('release', first.id, '--wait');
  await review('approve', second.id, '--release', '--wait');
  expect(shop.writes).toMatchObject([{ id: shop.order }, { id: 'other' }]);
});

test('exits with 2 when the outcome is unknown, which can then be resolved', async () => {
  const action = await ask('refund', { id: 'crash' });
  expect(await review('approve', action.id, '--wait')).toMatchObject({
    code: 2,
    stdout: expect.stringContaining('review resolve'),
  });
  expect((await review('resolve', action.id, 'succeeded', '--comment', 'The bank shows it')).code).toBe(0);
  expect(await statusOf(action)).toBe('succeeded');
});

test('undoes an effect', async () => {
  const { id } = await ask('set_note', { note: 'new' });
  expect((await review('undo', id, '--wait')).code).toBe(0);
  expect(shop.writes).toMatchObject([{ note: 'new' }, { note: '' }]);
});

test('halts and resumes', async () => {
  expect(await withEnv(envOf('lead'), 'halt')).toEqual(oneLineError('operator'));
  expect((await operator('halt', '--tool', 'set_note', '--reason', 'A drill')).stdout).toMatch(/set_note.*A drill/);
  const { id } = await ask('set_note', { note: 'new' }, { wait: 0.2 });
  expect(shop.writes).toEqual([]);
  expect((await operator('resume', '--tool', 'set_note')).stdout).toBe('No halt is in force.\n');
  expect((await shop.lead.settled(id)).status).toBe('succeeded');
});

test('names each mistake in one line', async () => {
  const closed = await listen();
  await closed.close();
  const list = (env) => withEnv({ ...envOf('lead'), ...env }, 'review', 'list');
  expect(await list({ DEEDGATE_TOKEN: '' })).toEqual(oneLineError('DEEDGATE_TOKEN'));
  expect(await list({ DEEDGATE_TOKEN: 'wrong' })).toEqual(oneLineError('token'));
  expect(await list({ DEEDGATE_URL: closed.url })).toEqual(oneLineError(`Cannot reach the gate at ${closed.url}`));
  expect(await list({ DEEDGATE_URL: 'localhost:7400' })).toEqual(oneLineError('http://'));
  expect(await review('show', 'act_none')).toEqual(oneLineError('action'));
});

describeWith(program('python3', '--version', 'Python 3, for its pseudo-terminal'), 'at a terminal', () => {
  const typing = (answer, ...args) =>
    finished('python3', [join(__dirname, 'type-at-prompt.py'), answer, process.execPath, shop.built.cli, ...args], {
      env: envOf('lead'),
    });

  test.each([
    ['n\r', 1, 'awaiting_review'],
    ['\x04', 1, 'awaiting_review'],
    ['\x03', 1, 'awaiting_review'],
    ['y\r', 0, 'succeeded'],
  ])('shows the request and asks first; the answer is %j', async (answer, code, status) => {
    const action = await ask();
    expect(await typing(answer, 'review', 'approve', action.id, '--wait')).toMatchObject({
      code,
      stdout: expect.stringMatching(/"amount": 5[^]*Approve this\?/),
    });
    expect(await statusOf(action)).toBe(status);
  });
});
