import { createDecipheriv } from 'node:crypto';

/** One action's events, read with none of the gate's code. */
class Story {
  readonly events = [];

  constructor(
    readonly id,
    private readonly keys,
  ) {}

  get request() {
    return this.events[0].data;
  }

  get content() {
    return this.open(this.events[0]);
  }

  get status() {
    return this.events.at(-1).data.progress.status;
  }

  all(type, before = Infinity) {
    return this.events.filter((event) => event.type === type && event.position < before);
  }

  last(types, before = Infinity) {
    return this.events.findLast((event) => types.includes(event.type) && event.position < before);
  }

  payloadAt(position) {
    return this.open(this.last(['action.requested', 'action.edited'], position)).payload;
  }

  /** The ticket's status, as last put on record before a place in the log. */
  observedStatus(before) {
    const event = this.last(['resource.observed', 'resource.changed'], before);
    return event && this.open(event).observation?.before.status;
  }

  open(event) {
    if (event.secret) return event.secret;
    const bytes = Buffer.from(event.sealed.ciphertext, 'base64');
    const key = Buffer.from(this.keys.get(event.sealed.subject), 'base64');
    const decipher = createDecipheriv('aes-256-gcm', key, event.id).setAuthTag(bytes.subarray(-16));
    return (event.secret = JSON.parse(decipher.update(bytes.subarray(0, -16)) + decipher.final()));
  }
}

export function storiesOf({ events, keys }) {
  const stories = new Map();
  for (const event of events) {
    if (!event.stream.startsWith('action-')) continue;
    const id = event.stream.replace('action-', 'act_');
    if (!stories.has(id)) stories.set(id, new Story(id, keys));
    stories.get(id).events.push(event);
  }
  return stories;
}

const nameOf = ({ tools, policy }) =>
  tools.credit.connector === 'bank' ? 'moved' : policy.denials.length > 0 ? 'strict' : 'usual';

/** Each state that the rulebook, halts and standing approvals were in, with the place at which it began. */
export function controlsOf({ events }) {
  const controls = [{ position: -1, halts: [], standing: [] }];
  for (const { stream, type, data, position } of events) {
    if (stream !== 'control') continue;
    const next = { ...controls.at(-1), position };
    const otherHalts = next.halts.filter(({ agent, tool }) => agent !== data.agent || tool !== data.tool);
    if (type === 'rulebook.applied') Object.assign(next, { rulebook: nameOf(data.rulebook), version: data.version });
    if (type === 'gate.halted') next.halts = [...otherHalts, data];
    if (type === 'gate.resumed') next.halts = otherHalts;
    if (type === 'standing.granted') next.standing = [...next.standing, data];
    if (type === 'standing.revoked') next.standing = next.standing.filter(({ id }) => id !== data.id);
    controls.push(next);
  }
  return controls;
}

/** Whether a person settled the action against the facts, or ahead of them. The gate must take their word. */
export function wasMisjudged(story, effects) {
  const effect = effects.find(({ action }) => action === story.id);
  return story.all('effect.recorded').some(({ data, position }) => {
    const hadHappened = effect !== undefined && effect.appliedPosition <= position;
    return data.settled_by?.startsWith('person:') && (data.result === 'failed' ? effect !== undefined : !hadHappened);
  });
}
