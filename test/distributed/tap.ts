import { TOPICS } from '@deedgate/contracts';
import { kafkaConnection, kafkaSettings } from '@deedgate/kafka-client';
import { Partitioners } from 'kafkajs';

/** A plain Kafka client on a cluster's topics: it hears every record, and writes whatever it is given. */
export async function openTap(kafkaEnv) {
  const settings = kafkaSettings(kafkaEnv);
  const { prefix } = settings;
  const { kafka, sever } = kafkaConnection(settings, 'tap');
  const producer = kafka.producer({ createPartitioner: Partitioners.DefaultPartitioner });
  const retry = { restartOnFailure: async () => false };
  const consumer = kafka.consumer({ groupId: `${prefix}tap`, maxWaitTimeInMs: 200, retry });
  const admin = kafka.admin();
  const records = Object.fromEntries(TOPICS.map((topic) => [topic, []]));
  await Promise.all([producer.connect(), consumer.connect(), admin.connect()]);
  await consumer.subscribe({ topics: TOPICS.map((topic) => prefix + topic), fromBeginning: true });
  await consumer.run({
    eachMessage: async ({ topic, message }) => void records[topic.slice(prefix.length)].push(String(message.value)),
  });

  return {
    records,
    data: (topic) => records[topic].map((text) => JSON.parse(text).data),
    send: (topic, ...values) => producer.send({ topic: prefix + topic, messages: values.map((value) => ({ value })) }),
    /** How many of a topic's records a group has not committed. */
    async lag(group, topic) {
      const ends = await admin.fetchTopicOffsets(prefix + topic);
      const [{ partitions }] = await admin.fetchOffsets({ groupId: prefix + group, topics: [prefix + topic] });
      const sum = (offsets) => offsets.reduce((total, { offset }) => total + Math.max(Number(offset), 0), 0);
      return sum(ends) - sum(partitions);
    },
    close: () => Promise.all([consumer.disconnect(), producer.disconnect(), admin.disconnect()]).finally(sever),
  };
}
