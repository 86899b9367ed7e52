import { SubmissionsController } from '../../services/intake/src/submissions.controller';
import { busyDay } from '../audit/support';
import { eventFor, jws, request } from '../distributed/senders';
import { eventsOf } from '../doors/support';
import { browserAt } from '../identity/browser';
import { eventually } from '../support/wait';
import { REPEATS } from './fixture';

const HOUR = 3_600_000;

export const logged = (gate, type) =>
  eventually(async () => expect((await eventsOf(gate)).map((event) => event.type)).toContain(type));

async function review(gate) {
  const closing = await gate.submit('update_ticket_status', { id: 'T-changed', status: 'closed' });
  await gate.approve(closing, { as: 'treasurer' });
  gate.receiver.ticket('T-changed').status = 'pending';
  await gate.approve(await gate.approve(closing));

  const { id, digest } = await gate.submit('post_note', { text: 'A draft' });
  await gate.post('lead', `/v1/reviews/${id}/edit?wait=30`, { digest, payload: { text: 'Edited' } });
  await gate.post('agent', `/v1/actions/${id}/cancel`);

  const ahead = { tool: 'post_note', when: "args.text == 'Thanks'", max: 5, expires: '1h' };
  const standing = await gate.post('lead', '/v1/control/standing-approvals', ahead);
  await gate.submit('post_note', { text: 'Thanks' });
  await gate.call('lead', 'DELETE', `/v1/control/standing-approvals/${standing.id}`);

  await gate.submit('refund', { amount: 9 });
  gate.travel(2 * HOUR);
  await logged(gate, 'review.reminded');
  gate.travel(23 * HOUR);
  await logged(gate, 'action.expired');
}

async function execution(gate) {
  gate.receiver.on('add_tag', (_, response) => {
    gate.receiver.on('add_tag', (_, again) => void again.writeHead(500).end());
    response.writeHead(429).end();
  });
  await gate.submit('add_tag', { tag: 'unknown' });
  gate.receiver.reset();
  await gate.submit('add_tag', { tag: 'dry' }, { dry_run: true });

  // The store fails just as one action claims its effect, so that the next on that ticket has to evict it.
  const { store } = gate.runtime;
  const append = store.append.bind(store);
  const failing = jest.spyOn(store, 'append').mockImplementation((stream, revision, events, after) => {
    if (events[0].type !== 'effect.started') return append(stream, revision, events, after);
    failing.mockRestore();
    return Promise.reject(new Error('The store is down'));
  });
  const stalled = await gate.submit('update_ticket_status', { id: 'T-shared', status: 'pending' }, { wait: 0 });
  await eventually(() => expect(gate.logs.some(({ msg }) => msg.startsWith('A step failed'))).toBe(true));
  gate.travel(60_000);
  await gate.submit('update_ticket_status', { id: 'T-shared', status: 'open' });
  await gate.settled(stalled);

  await gate.post('operator', '/v1/control/halt', { reason: 'New rules' });
  const held = await gate.submit('add_tag', { tag: 'held' }, { wait: 0 });
  await logged(gate, 'effect.held');
  await gate.restart((config) => void (config.runs = { max_steps: 100 }));
  await gate.post('operator', '/v1/control/resume', { reason: 'In force' });
  await gate.settled(held);
}

async function otherStreams(gate) {
  await gate.submit('read_inbox', {}, { run_id: 'tainted' });
  await gate.submit('read_inbox', {}, { user_id: 'without a run' });
  await gate.post('agent', '/v1/runs/tainted/cancel');

  const event = eventFor(gate.runtime.names.gateId, 'actions.submitted', request('add_tag', { tag: 'signed' }), {
    id: 'sub-1',
  });
  await gate.app.get(SubmissionsController).take(jws('agent', event));
  await gate.settled({ id: (await gate.get('agent', '/v1/submissions/sub-1')).action_id });

  const { url } = await gate.post('lead', '/auth/links');
  const browser = browserAt(gate);
  await browser.post('/auth/link', { code: url.split('code=')[1] });
  await browser.post('/auth/sign-out');

  await gate.submit('add_tag', { tag: 'forget me' }, { user_id: 'erased' });
  await gate.post('operator', '/v1/audit/erasures', { user_id: 'erased' });
}

/** Takes a gate through every type of event but notices. */
export async function playStory(gate) {
  await busyDay(gate, 'ann', 'a');
  await review(gate);
  await execution(gate);
  await otherStreams(gate);
  for (const call of REPEATS) await gate.submit(...call);
}
