import { parseConfig } from '@deedgate/config';
import { compileExpression, compilePayloadSchema, scopeOf } from '@deedgate/rules';
import { callOf, connect, PATIENT } from '../support/providers/harness';

/** Loads a connector's presets as the gate does, and runs their expressions against the connector itself. */
export async function openWithPresets(entry) {
  const file = {
    people: { lead: { roles: ['operator', 'lead'], token: 'a-token-that-is-long-enough-0123456789' } },
    connectors: { it: entry },
  };
  const { tools } = parseConfig(JSON.stringify(file), {
    fileName: 'test.yaml',
    env: {},
    services: ['execution'],
  }).rulebook;
  const connector = await connect(entry);

  function evaluate(source, facts) {
    const { ok, value, error } = compileExpression(source).evaluate(scopeOf(JSON.parse(JSON.stringify(facts))));
    if (!ok) throw new Error(`${source}: ${error}`);
    return value;
  }
  const argsOf = ({ args }, facts) =>
    Object.fromEntries(Object.entries(args).map(([name, source]) => [name, evaluate(source, facts)]));
  const check = (tool, args) => compilePayloadSchema(tools[tool].input)(args);

  async function read(step, facts) {
    const args = argsOf(step, facts);
    expect(check(step.tool, args)).toBeUndefined();
    const outcome = await connector.call(callOf(step.tool, args), PATIENT);
    expect(outcome).toMatchObject({ kind: 'done' });
    return outcome.result;
  }

  /** An effect, observed but not yet made. */
  async function prepare(tool, args) {
    expect(check(tool, args)).toBeUndefined();
    const { observe, verify, undo, summary, resource } = tools[tool];
    const call = callOf(tool, args);
    const facts = { args, action_id: call.requestId };
    facts.before = observe && (await read(observe, facts));
    return {
      call,
      before: facts.before,
      summary: evaluate(summary, facts),
      resource: resource && evaluate(resource, facts),
      run: () => connector.call(call, PATIENT),
      verified: async () => evaluate(verify.when, { ...facts, result: await read(verify, facts) }),
      watched: () => read(observe, facts).then((state) => observe.watch.map((field) => state[field])),
      undo: (result = null) => prepare(undo.tool, argsOf(undo, { ...facts, result })),
    };
  }

  const send = (tool, args) => connector.call(callOf(tool, args), PATIENT);
  return { connector, tools, check, prepare, send, close: () => connector.close() };
}
