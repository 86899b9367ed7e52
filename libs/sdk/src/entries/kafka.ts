// `deedgate/kafka`: agents and reviewer services that reach the gate through its public topics.
export { KafkaAgent } from '../kafka/kafka-agent';
export { KafkaReviewer, type Verdict } from '../kafka/kafka-reviewer';
export type { KafkaOptions } from '../kafka/link';
