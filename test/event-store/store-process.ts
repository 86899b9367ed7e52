// A child process that does with a SQLite store what its parent asks.
import { openEventStore } from '@deedgate/event-store';

const opening = openEventStore({ dataDir: process.argv[2] });

process.on('message', async ({ call, method, args }) => {
  try {
    process.send({ call, result: await (await opening)[method](...args) });
  } catch (error) {
    process.send({ call, error: error.message });
  }
});
