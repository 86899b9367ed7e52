import { Control, Ledger } from '@deedgate/ledger';
import { RULEBOOKS } from './rulebooks';
import { EPOCH } from './scheduler';

/** The appends with which the real code starts a gate under a rulebook. Made once, they start every schedule. */
async function genesisOf(rulebook) {
  const appends = [];
  const read = async (stream, from = 0) => appends.filter((event) => event.stream === stream && event.revision >= from);
  const store = {
    read,
    readLast: async (stream) => (await read(stream)).at(-1),
    append: async (stream, _expected, [event]) => appends.push({ ...event, stream, revision: 0 }) > 0,
  };
  await new Control(await Ledger.open(store, () => EPOCH)).apply('config', rulebook);
  return appends;
}

export const makeGeneses = async () => [await genesisOf(RULEBOOKS.usual), await genesisOf(RULEBOOKS.strict)];
