import { clusters } from '../support/cluster';
import { describeWith } from '../support/needs';
import { endToEnd } from './end-to-end';

describeWith(clusters, 'separate services over Kafka, on one SQLite file', () => endToEnd(() => 'sqlite'));
