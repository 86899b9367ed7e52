import { clusters } from '../support/cluster';
import { realEventStore, startRealEventStore } from '../support/eventstore-server';
import { describeWith } from '../support/needs';
import { endToEnd } from './end-to-end';

describeWith(realEventStore, 'a real EventStoreDB server', () => {
  let server;
  beforeAll(async () => void (server = await startRealEventStore()), 300_000);
  afterAll(() => server?.close());
  describeWith(clusters, 'under separate services over Kafka', () => endToEnd(() => server.url));
});
