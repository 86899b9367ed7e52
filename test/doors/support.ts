import { decode } from '@deedgate/ledger';
import { tokenOf } from '../support/desk-config';
import { eventually } from '../support/wait';

/** A request with any bytes in it, and its reply as text. */
export async function send(gate, who, method, path, { body, headers } = {}) {
  const response = await fetch(gate.url + path, {
    method,
    body,
    headers: { ...(who && { authorization: `Bearer ${tokenOf(who)}` }), ...headers },
  });
  const { status } = response;
  return { status, headers: response.headers, type: response.headers.get('content-type'), text: await response.text() };
}

export const errorsOf = (gate) => gate.logs.filter(({ level }) => level >= 50);

export const eventsOf = async (gate) => (await gate.runtime.store.readLog(undefined, 100_000)).map(decode);

/** Waits until every action has settled or waits for a person, and requires that nothing went wrong on the way. */
export async function expectCalm({ runtime, logs }) {
  const gate = { runtime, logs };
  await eventually(async () => {
    const events = (await eventsOf(gate)).filter(({ progress }) => progress);
    const last = new Map(events.map(({ stream, progress }) => [stream, progress]));
    const isWorking = ({ status, blocked_by }) => ['received', 'approved', 'executing'].includes(status) && !blocked_by;
    expect([...last].filter(([, progress]) => isWorking(progress))).toEqual([]);
  });
  expect(errorsOf(gate)).toEqual([]);
}
