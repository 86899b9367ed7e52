import { clusters } from '../support/cluster';
import { describeWith } from '../support/needs';
import { endToEnd } from './end-to-end';

describeWith(clusters, 'separate services over Kafka, on the EventStoreDB client and a stand-in server', () =>
  endToEnd(() => 'stand-in'),
);
