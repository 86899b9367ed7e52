import { kafkaSettings } from './settings';

const read = (variables = {}) =>
  kafkaSettings(
    Object.fromEntries(
      Object.entries({ BROKERS: 'kafka:9092', ...variables }).map(([name, value]) => [`DEEDGATE_KAFKA_${name}`, value]),
    ),
  );
const sasl = { SASL_MECHANISM: 'SCRAM-SHA-512', SASL_USERNAME: 'gate', SASL_PASSWORD: 'hunter2' };

describe('kafkaSettings', () => {
  it('needs only the brokers, and takes an empty variable as unset', () => {
    expect(read({ BROKERS: ' a:1, 10.0.0.2:9092,', PREFIX: '', TLS_CA_FILE: '' })).toEqual({
      connection: { brokers: ['a:1', '10.0.0.2:9092'], ssl: false },
      prefix: 'deedgate.',
      partitions: 6,
      sessionTimeoutMs: 8000,
    });
  });

  it('sends a password without TLS only when told to', () => {
    expect(read(sasl).connection).toMatchObject({ ssl: {}, sasl: { mechanism: 'scram-sha-512', username: 'gate' } });
    expect(read({ ...sasl, TLS: 'FALSE' }).connection.ssl).toBe(false);
  });

  it('ignores what Kubernetes sets for a Service called deedgate-kafka', () => {
    const links = { SERVICE_HOST: '10.0.0.1', PORT: 'tcp://10.0.0.1:9092', BOOTSTRAP_PORT_9092_TCP_ADDR: '10.0.0.1' };
    expect(read(links)).toEqual(read());
  });

  it.each([
    [{ BROKERS: 'kafka' }, 'BROKERS: must be host:port'],
    [{ BROKERS: 'PLAINTEXT://kafka:9092' }, 'BROKERS: must be host:port'],
    [{ PREFIX: 'a b' }, 'PREFIX: must be 1 to 200 letters'],
    [{ PARTITIONS: 'many' }, 'PARTITIONS: must be a whole number'],
    [{ REPLICATION: '0' }, 'REPLICATION: must be a whole number'],
    [{ SESSION_TIMEOUT: '1s' }, 'SESSION_TIMEOUT: must be from 6s'],
    [{ SSL: 'true' }, 'SSL: is not a known field'],
    [{ TLS: 'perhaps' }, 'TLS: must be true or false'],
    [{ TLS_CA_FILE: 'no-such.pem' }, 'TLS_CA_FILE: cannot be read'],
    [{ TLS_CA_FILE: `${__dirname}/index.ts` }, 'is not a PEM file'],
    [{ SASL_PASSWORD: 'hunter2' }, 'SASL_USERNAME: must be set'],
    [{ ...sasl, SASL_MECHANISM: 'gssapi' }, 'scram-sha-256'],
  ])('names what is wrong with %j', (variables, complaint) => {
    expect(() => read(variables)).toThrow(complaint);
    expect(() => read(variables)).not.toThrow('hunter2');
  });
});
