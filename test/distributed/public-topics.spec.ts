import { TOPICS } from '@deedgate/contracts';
import Ajv from 'ajv';
import addFormats from 'ajv-formats';
import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { KafkaAgent, KafkaReviewer } from '../../libs/sdk/src/entries/kafka';
import { builtPackage } from '../package/built';
import { unique } from '../support/callers';
import { clusters } from '../support/cluster';
import { startDeskCluster, useBroker } from '../support/cluster/desk';
import { Member } from '../support/cluster/member';
import { tokenOf } from '../support/desk-config';
import { describeWith } from '../support/needs';
import { ROOT, runNode } from '../support/process';
import { eventually } from '../support/wait';
import { eventFor, jws, keysOf, request, withSenders } from './senders';
import { openTap } from './tap';

const CONSUMERS = {
  'actions.submitted': 'intake',
  'reviews.submitted': 'review',
  'assessments.requested': 'policy',
  'reads.requested': 'execution',
  'effects.requested': 'execution',
};

describeWith(clusters, 'the topics of separate services', () => {
  jest.setTimeout(300_000);
  const broker = useBroker();
  let gate, tap, agent, asyncApi, gateId;

  const as = (name) => {
    const { privateKey } = keysOf(name);
    return { name, privateKey, url: gate.url, env: gate.kafkaEnv };
  };
  const log = async () => {
    const headers = { authorization: `Bearer ${tokenOf('auditor')}` };
    return (await (await fetch(`${gate.url}/v1/audit/export`, { headers })).text()).trim().split('\n').slice(0, -1);
  };
  const drained = (consumers = CONSUMERS) =>
    eventually(async () => {
      for (const [topic, group] of Object.entries(consumers)) expect(await tap.lag(group, topic)).toBe(0);
    }, 120_000);
  const heard = (topic, fields) =>
    eventually(() => expect(tap.data(topic)).toContainEqual(expect.objectContaining(fields)));

  beforeAll(async () => {
    gate = await startDeskCluster(withSenders, { brokers: broker.brokers });
    tap = await openTap(gate.kafkaEnv);
    agent = new KafkaAgent(as('agent'));
    asyncApi = await gate.get(undefined, '/asyncapi.json');
    gateId = asyncApi.info['x-gate-id'];
  });
  afterAll(async () => {
    await Promise.all([agent?.close(), tap?.close()]);
    await gate?.close();
  });

  test('each submission is answered on actions.updated, a refusal too', async () => {
    const read = await agent.submit(request('get_ticket', { id: 'private-1' }), { id: 'read-1', wait: 55 });
    expect(read).toMatchObject({ status: 'succeeded', requested_by: 'agent', result: { owner: 'ann' } });
    await heard('actions.updated', { submission_id: 'read-1', sender: 'agent', action_id: read.id });
    await heard('actions.updated', { action_id: read.id, status: 'succeeded' });
    expect(await agent.submit(request('get_ticket', { id: 'private-1' }), { id: 'read-1' })).toEqual(read);
    const changed = agent.submit(request('get_ticket', { id: 'private-0' }), { id: 'read-1' });
    await expect(changed).rejects.toMatchObject({ status: 409, code: 'id_reused' });

    const refusal = { status: 400, code: 'invalid_request', fields: ['required_reviewer_role'] };
    const asked = request('add_tag', { tag: 'private-2' }, { required_reviewer_role: 'private-3' });
    await expect(agent.submit(asked, { id: 'bad-1' })).rejects.toMatchObject({ status: 400, code: refusal.code });
    await heard('actions.updated', { submission_id: 'bad-1', refusal });
  });

  test('the SDK says at once what is wrong with a request or a key', async () => {
    await expect(agent.submit(request('add_tag', {}, { usr: 'ann' }))).rejects.toThrow('usr: is not a known field');
    const stranger = new KafkaAgent(as('stranger'));
    await expect(stranger.submit(request('add_tag', {}))).rejects.toMatchObject({ status: 401 });
    await stranger.close();
  });

  test('the example agent and reviewer service settle actions between them', async () => {
    const { folder, remove } = builtPackage();
    cpSync(join(ROOT, 'examples/kafka'), folder, { recursive: true });
    for (const name of ['agent', 'checker']) writeFileSync(join(folder, name), keysOf(name).privateKey);
    const env = { ...gate.kafkaEnv, DEEDGATE_URL: gate.url };
    const args = [join(folder, 'reviewer.mjs'), join(folder, 'checker')];
    const reviewer = new Member({ program: 'node', args, env });
    try {
      const earlier = await agent.submit(request('add_tag', { tag: 'vip-private-forever' }), { wait: 55 });
      expect(earlier.status).toBe('awaiting_review');
      await reviewer.start();
      const asked = await runNode(['agent.mjs', 'agent', 'vip-private'], { cwd: folder, env });
      expect(asked).toMatchObject({ code: 0, stdout: expect.stringMatching(/^succeeded: /), stderr: '' });
      expect(await agent.settled(earlier.id)).toMatchObject({
        status: 'rejected',
        reviews: [{ reviewer_id: 'checker', comment: 'A privilege must have an end.' }],
      });
      expect(await reviewer.stop()).toBe(0);
      expect(reviewer.output).toEqual(['Reviewing']);
    } finally {
      await reviewer.kill();
      remove();
    }
  });

  test('a forged submission or vote earns a dead letter, and the log does not grow', async () => {
    const waiting = await gate.submit('add_tag', { tag: unique('vip-private') });
    const before = await log();
    const vote = { action_id: waiting.id, digest: waiting.digest, decision: 'approved' };
    const genuine = [
      ['actions.submitted', 'agent', request('add_tag', { tag: 'private-4' })],
      ['reviews.submitted', 'checker', vote],
    ];
    const expected = [];
    for (const [topic, name, data] of genuine) {
      const event = eventFor(gateId, topic, data);
      const [header, , signature] = jws(name, event).split('.');
      const forgeries = [
        ['not_a_jws', JSON.stringify(event)],
        ['unknown_sender', jws('stranger', event)],
        ['unknown_sender', jws('lead', event)],
        ['bad_signature', jws(name, event, { signedBy: 'other' })],
        ['bad_signature', jws(name, event, { header: { alg: 'none' } }).replace(/[\w-]+$/, '')],
        ['bad_signature', [header, jws(name, { ...event, id: 'altered' }).split('.')[1], signature].join('.')],
        ['wrong_audience', jws(name, { ...event, audience: 'gate_other' })],
        ['wrong_type', jws(name, { ...event, type: 'deedgate.effects.requested' })],
        ['not_a_cloud_event', jws(name, { aud: gateId }, { header: { typ: 'deedgate-access+jwt' } })],
      ];
      await tap.send(topic, ...forgeries.map(([, record]) => record));
      expected.push(...forgeries.map(([reason]) => `${CONSUMERS[topic]} ${reason}`));
    }
    const letters = () =>
      [...new Map(tap.data('dead-letters').map((letter) => [JSON.stringify(letter), letter])).values()]
        .filter(({ reason }) => reason !== 'id_reused')
        .map(({ service, reason }) => `${service} ${reason}`);
    await eventually(() => expect(letters().sort()).toEqual(expected.sort()));
    await drained();
    expect(await log()).toEqual(before);
    await gate.post('operator', `/v1/actions/${waiting.id}/cancel`);
  });

  test('what the gate sends fits its AsyncAPI document, and holds no content', async () => {
    const ajv = addFormats(new Ajv({ strict: false }));
    const fits = (schema, value) => {
      ajv.validate({ ...schema, components: asyncApi.components }, value);
      expect(ajv.errors).toBeNull();
    };
    for (const [topic, { messages }] of Object.entries(asyncApi.channels)) {
      const [first] = tap.records[topic];
      const signed = messages.event['x-jws-payload'];
      if (signed) fits(signed, JSON.parse(Buffer.from(first.split('.')[1], 'base64url').toString()));
      else for (const record of [first, ...tap.records[topic]]) fits(messages.event.payload, JSON.parse(record));
    }
    const sent = TOPICS.filter((topic) => !topic.endsWith('.submitted')).flatMap((topic) => tap.records[topic]);
    expect([...sent, ...(await log())].filter((text) => /private-|"ann"|must have an end/.test(text))).toEqual([]);
  });

  test('forged and replayed records on every topic cause nothing', async () => {
    const done = await agent.submit(request('update_ticket_status', { id: 'T-9', status: 'pending' }), { wait: 55 });
    const rejected = await gate.reject(await gate.submit('post_note', { text: unique() }));
    const waiting = await gate.submit('refund', { amount: 900 });
    await heard('reviews.requested', { action_id: waiting.id });
    const judged = [];
    const reviewer = new KafkaReviewer(as('checker'));
    const everyone = { ...CONSUMERS, 'reviews.requested': 'reviewers.checker' };
    try {
      await reviewer.review(({ id }) => void judged.push(id));
      await drained(everyone);
      const [before, delivered] = [await log(), gate.receiver.deliveries.length];

      const everyRecord = Object.values(tap.records).flat();
      const claims = [done.id, rejected.id, waiting.id, `act_${'0'.repeat(32)}`, '../control'].flatMap((action_id) =>
        ['approved', 'awaiting_review'].map((status) => ({ action_id, status, roles: ['fraud'], payload: {} })),
      );
      for (const topic of TOPICS) {
        const forged = claims.map((data) => JSON.stringify(eventFor(gateId, topic, data)));
        await tap.send(topic, ...everyRecord, ...forged, 'no JSON');
      }
      await drained(everyone);
      expect(await log()).toEqual(before);
      expect(gate.receiver.deliveries).toHaveLength(delivered);
      expect(new Set(judged)).toEqual(new Set([waiting.id]));
    } finally {
      await reviewer.close();
    }
    expect(await gate.approve(waiting, { release: true })).toMatchObject({ status: 'succeeded' });
    expect(gate.receiver.effectsOf(waiting)).toHaveLength(1);
  });

  test('a forged answer does not mislead the SDK', async () => {
    const [intake] = gate.services.intake;
    await intake.stop();
    const patient = agent.submit(request('add_tag', { tag: 'patient' }), { id: 'patient', wait: 55 });
    const lie = { submission_id: 'patient', sender: 'agent', refusal: { status: 403, code: 'forbidden' } };
    await tap.send('actions.updated', JSON.stringify(eventFor(gateId, 'actions.updated', lie)));
    await intake.start();
    expect(await patient).toMatchObject({ status: 'succeeded' });
  });
});
