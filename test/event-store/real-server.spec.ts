import { realEventStore, startRealEventStore } from '../support/eventstore-server';
import { describeWith } from '../support/needs';
import { eventStoreContract } from './contract';
import { useFixtures } from './fixtures';

describeWith(realEventStore, 'a real EventStoreDB server', () => {
  const fixtures = useFixtures();
  let server;
  beforeAll(async () => void (server = await startRealEventStore()), 300_000);
  afterAll(() => server?.close());
  const open = () => fixtures.open({ eventStoreUrl: server.url });
  eventStoreContract(fixtures, () => Promise.all([open(), open()]));
});
