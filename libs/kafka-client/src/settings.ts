import { Duration, durationMs, validate } from '@deedgate/contracts';
import type { KafkaConfig, SASLOptions } from 'kafkajs';
import { readFileSync } from 'node:fs';
import { z } from 'zod';

const ADDRESS = /^[\w.-]+:(\d{1,5})$/;
const isAddress = (text: string) => Number(ADDRESS.exec(text)?.[1]) <= 65535;

const Brokers = z
  .string('must be set')
  .transform((list) => list.split(/[\s,]+/).filter(Boolean))
  .refine((list) => list.length > 0 && list.every(isAddress), 'must be host:port, or several with commas between');

const count = (max: number) => {
  const advice = `must be a whole number from 1 to ${max}`;
  return z.coerce.number(advice).int(advice).min(1, advice).max(max, advice);
};

const PemFile = z.string().transform((path, context) => {
  try {
    const pem = readFileSync(path, 'utf8');
    if (pem.includes('-----BEGIN ')) return pem;
    context.addIssue(`${path} is not a PEM file`);
  } catch (error) {
    context.addIssue(`cannot be read (${String(error)})`);
  }
  return z.NEVER;
});

const Variables = z.strictObject({
  DEEDGATE_KAFKA_BROKERS: Brokers,
  DEEDGATE_KAFKA_PREFIX: z
    .string()
    .regex(/^[\w.-]{1,200}$/, 'must be 1 to 200 letters, digits, "_", "-" or "."')
    .default('deedgate.'),
  DEEDGATE_KAFKA_PARTITIONS: count(1000).default(6),
  DEEDGATE_KAFKA_REPLICATION: count(9).optional(),
  DEEDGATE_KAFKA_SESSION_TIMEOUT: Duration.transform(durationMs)
    .refine((ms) => ms >= 6000 && ms <= 300_000, 'must be from 6s to 5m')
    .default(8000),
  DEEDGATE_KAFKA_TLS: z.stringbool('must be true or false').optional(),
  DEEDGATE_KAFKA_TLS_CA_FILE: PemFile.optional(),
  DEEDGATE_KAFKA_TLS_CERT_FILE: PemFile.optional(),
  DEEDGATE_KAFKA_TLS_KEY_FILE: PemFile.optional(),
  DEEDGATE_KAFKA_SASL_MECHANISM: z
    .string()
    .toLowerCase()
    .pipe(z.enum(['plain', 'scram-sha-256', 'scram-sha-512']))
    .optional(),
  DEEDGATE_KAFKA_SASL_USERNAME: z.string().optional(),
  DEEDGATE_KAFKA_SASL_PASSWORD: z.string().optional(),
});
type Name = keyof z.infer<typeof Variables>;

const TOGETHER: Name[][] = [
  ['DEEDGATE_KAFKA_TLS_CERT_FILE', 'DEEDGATE_KAFKA_TLS_KEY_FILE'],
  ['DEEDGATE_KAFKA_SASL_MECHANISM', 'DEEDGATE_KAFKA_SASL_USERNAME', 'DEEDGATE_KAFKA_SASL_PASSWORD'],
];

const Consistent = Variables.superRefine((variables, context) => {
  const complain = (name: Name, message: string) => context.addIssue({ code: 'custom', path: [name], message });
  for (const names of TOGETHER) {
    const given = names.find((name) => variables[name]);
    for (const name of names) if (given && !variables[name]) complain(name, `must be set, since ${given} is`);
  }
  const hasTlsFile = variables.DEEDGATE_KAFKA_TLS_CA_FILE ?? variables.DEEDGATE_KAFKA_TLS_CERT_FILE;
  if (hasTlsFile && variables.DEEDGATE_KAFKA_TLS === false) {
    complain('DEEDGATE_KAFKA_TLS', 'is false, but a TLS file is given');
  }
});

// Kubernetes sets the excepted ones by itself, for a Service that is called deedgate-kafka or the like.
const OURS = /^DEEDGATE_KAFKA_(?!(.*_)?(SERVICE_(HOST|PORT)|PORT)(_|$))/;

export interface KafkaSettings {
  connection: Pick<KafkaConfig, 'brokers' | 'ssl' | 'sasl'>;
  /** Comes before the name of each topic and consumer group. */
  prefix: string;
  /** For topics that the gate creates. */
  partitions: number;
  replication: number | undefined;
  sessionTimeoutMs: number;
}

/** Reads the `DEEDGATE_KAFKA_*` variables, or throws a Problem that names each wrong one. An empty one is unset. */
export function kafkaSettings(env: Record<string, string | undefined>): KafkaSettings {
  const given = validate(
    Consistent,
    Object.fromEntries(Object.entries(env).filter(([name, value]) => value && OURS.test(name))),
  );
  const { DEEDGATE_KAFKA_TLS_CA_FILE: ca, DEEDGATE_KAFKA_TLS_CERT_FILE: cert } = given;
  const { DEEDGATE_KAFKA_SASL_USERNAME: username = '', DEEDGATE_KAFKA_SASL_PASSWORD: password = '' } = given;
  const mechanism = given.DEEDGATE_KAFKA_SASL_MECHANISM;
  const sasl: SASLOptions | undefined = mechanism && { mechanism, username, password };
  // A password travels without TLS only when someone has asked for that.
  const tls = given.DEEDGATE_KAFKA_TLS ?? Boolean(ca ?? cert ?? sasl);
  return {
    connection: {
      brokers: given.DEEDGATE_KAFKA_BROKERS,
      ssl: tls && { ca, cert, key: given.DEEDGATE_KAFKA_TLS_KEY_FILE },
      sasl,
    },
    prefix: given.DEEDGATE_KAFKA_PREFIX,
    partitions: given.DEEDGATE_KAFKA_PARTITIONS,
    replication: given.DEEDGATE_KAFKA_REPLICATION,
    sessionTimeoutMs: given.DEEDGATE_KAFKA_SESSION_TIMEOUT,
  };
}
