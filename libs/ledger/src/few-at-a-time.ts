const AT_ONCE = 16;

/** Loads in order, and holds only a few at once, since one action can take megabytes. */
export async function* fewAtATime<Key, Value>(keys: Key[], load: (key: Key) => Promise<Value>): AsyncGenerator<Value> {
  for (let first = 0; first < keys.length; first += AT_ONCE)
    yield* await Promise.all(keys.slice(first, first + AT_ONCE).map((key) => load(key)));
}
