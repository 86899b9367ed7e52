import { docker } from './needs';

const IMAGE = 'eventstore/eventstore:23.10.7-bookworm-slim';

export const realEventStore = {
  present: () => Boolean(process.env.DEEDGATE_EVENTSTORE_URL) || docker.present(),
  how: `DEEDGATE_EVENTSTORE_URL (a server for tests only: they write to it), or ${docker.how}`,
  optionalInCi: true,
};

/** The server that DEEDGATE_EVENTSTORE_URL names, or else a new one in Docker. */
export async function startRealEventStore() {
  if (process.env.DEEDGATE_EVENTSTORE_URL) return { url: process.env.DEEDGATE_EVENTSTORE_URL, close: async () => {} };
  const { GenericContainer, Wait } = await nativeImport('testcontainers');
  const container = await new GenericContainer(IMAGE)
    .withEnvironment({ EVENTSTORE_CLUSTER_SIZE: '1', EVENTSTORE_INSECURE: 'true', EVENTSTORE_TELEMETRY_OPTOUT: 'true' })
    .withExposedPorts(2113)
    .withWaitStrategy(Wait.forHttp('/health/live', 2113).forStatusCodeMatching((status) => status < 300))
    .start();
  return {
    url: `esdb://${container.getHost()}:${container.getMappedPort(2113)}?tls=false`,
    close: () => container.stop(),
  };
}
