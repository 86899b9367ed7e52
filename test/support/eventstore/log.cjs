const { randomUUID } = require('node:crypto');
const { EventEmitter } = require('node:events');

const SOFT_DELETED = 2 ** 63;
const RECORD_OVERHEAD = 100;

/** The stand-in's data: streams, their metadata and $all, by the rules of EventStoreDB 24.10. Emits `appended`. */
class Log extends EventEmitter {
  all = [];
  #streams = new Map();
  #nextPosition = 0;

  constructor() {
    super();
    this.setMaxListeners(0);
    this.writeJson('$user-admin', '$UserCreated', {});
  }

  /** `expected` is a revision, -1 for no stream, or 'any'. Gives the last event's revision, or undefined on a conflict. */
  append(stream, expected, events) {
    const current = this.revisionOf(stream);
    const deleted = this.isDeleted(stream);
    if (expected !== 'any' && expected !== current) {
      const landed = events.map(({ id }, index) => this.#streams.get(stream)?.[expected + 1 + index]?.id === id);
      if (landed.length > 0 && landed.every(Boolean)) return expected + events.length;
      if (landed[0] || !(expected === -1 && deleted)) return undefined;
    }
    this.#write(stream, events);
    if (deleted) this.writeJson(`$$${stream}`, '$metadata', { ...this.metadataOf(stream), $tb: current + 1 });
    return current + events.length;
  }

  /** The events stay in $all, and the stream's other metadata is lost, its ACL included. */
  softDelete(stream, expected) {
    const current = this.revisionOf(stream);
    if (current === -1 || (expected !== 'any' && expected !== current)) return false;
    this.writeJson(`$$${stream}`, '$metadata', { $tb: SOFT_DELETED });
    return true;
  }

  /** Undefined if the stream is missing or deleted. */
  readStream(stream, from, count, backwards) {
    const events = this.#streams.get(stream);
    if (!events || this.isDeleted(stream)) return undefined;
    const first = this.metadataOf(stream).$tb ?? 0;
    if (!backwards) return events.slice(Math.max(from, first), Math.max(from, first) + count);
    const end = Math.min(from + 1, events.length);
    return events.slice(Math.max(end - count, first), end).reverse();
  }

  /** A forward read includes the event at `position`, and a backward read does not. */
  readAll(position, count, backwards) {
    const index = this.indexAt(position);
    return backwards
      ? this.all.slice(Math.max(index - count, 0), index).reverse()
      : this.all.slice(index, index + count);
  }

  /** The index of the first event at or after a position. */
  indexAt(position) {
    let [low, high] = [0, this.all.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.all[middle].position < position) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  isInsideRecord = (position) =>
    position < this.#nextPosition && this.all[this.indexAt(position)]?.position !== position;
  revisionOf = (stream) => (this.#streams.get(stream)?.length ?? 0) - 1;
  isDeleted = (stream) => this.metadataOf(stream).$tb === SOFT_DELETED;
  metadataOf = (stream) => this.lastJson(`$$${stream}`);

  lastJson(stream) {
    const last = this.#streams.get(stream)?.at(-1);
    return last ? JSON.parse(last.data.toString()) : {};
  }

  writeJson(stream, type, value) {
    this.#write(stream, [
      { id: randomUUID(), type, contentType: 'application/json', data: Buffer.from(JSON.stringify(value)) },
    ]);
  }

  #write(stream, events) {
    for (const event of events) {
      if (!this.#streams.has(stream)) this.#streams.set(stream, []);
      const stored = { ...event, stream, revision: this.revisionOf(stream) + 1, position: this.#nextPosition };
      this.#nextPosition += event.data.length + RECORD_OVERHEAD;
      this.#streams.get(stream).push(stored);
      this.all.push(stored);
    }
    this.emit('appended');
  }
}

module.exports = { Log };
