import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { freePort } from '../../infra/kafka/broker.mjs';
import { localKafka, startLocalKafka } from '../support/kafka';
import { describeWith, program } from '../support/needs';
import { eventually } from '../support/wait';
import { message, useApps } from './app';

const openssl = program('openssl', 'version', 'OpenSSL');
const need = { present: () => localKafka.present() && openssl.present(), how: `OpenSSL, ${localKafka.how}` };

describeWith(need, 'the Kafka bus, on a broker that demands TLS, a client certificate and a password', () => {
  const password = randomUUID();
  let folder, broker, port;
  const file = (name) => join(folder, name);

  function selfSigned(name) {
    const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2';
    const subject = ['-subj', `/CN=${name}`, '-addext', 'subjectAltName=IP:127.0.0.1'];
    const out = ['-keyout', file(`${name}.key`), '-out', file(`${name}.crt`)];
    execFileSync('openssl', [...request.split(' '), ...subject, ...out], { stdio: 'pipe' });
    writeFileSync(
      file(`${name}.pem`),
      readFileSync(file(`${name}.key`), 'utf8') + readFileSync(file(`${name}.crt`), 'utf8'),
    );
  }

  beforeAll(async () => {
    folder = mkdtempSync(join(tmpdir(), 'deedgate-tls-'));
    ['broker', 'gate'].forEach(selfSigned);
    port = await freePort();
    const secure = {
      'ssl.keystore.type': 'PEM',
      'ssl.keystore.location': file('broker.pem'),
      'ssl.truststore.type': 'PEM',
      'ssl.truststore.location': file('gate.crt'),
      'ssl.client.auth': 'required',
      'sasl.enabled.mechanisms': 'PLAIN',
      'plain.sasl.jaas.config': `org.apache.kafka.common.security.plain.PlainLoginModule required user_gate="${password}";`,
    };
    broker = await startLocalKafka({
      listeners: [{ name: 'SECURE', protocol: 'SASL_SSL', port }],
      properties: Object.fromEntries(
        Object.entries(secure).map(([name, value]) => [`listener.name.secure.${name}`, value]),
      ),
    });
  }, 300_000);

  const start = useApps(() => ({
    DEEDGATE_KAFKA_BROKERS: `127.0.0.1:${port}`,
    DEEDGATE_KAFKA_TLS_CA_FILE: file('broker.crt'),
    DEEDGATE_KAFKA_TLS_CERT_FILE: file('gate.crt'),
    DEEDGATE_KAFKA_TLS_KEY_FILE: file('gate.key'),
    DEEDGATE_KAFKA_SASL_MECHANISM: 'plain',
    DEEDGATE_KAFKA_SASL_USERNAME: 'gate',
    DEEDGATE_KAFKA_SASL_PASSWORD: password,
  }));

  afterAll(async () => {
    await broker?.stop();
    rmSync(folder, { recursive: true });
  });

  it('delivers a message', async () => {
    const app = await start();
    await app.bus.publish([message('assessments.requested', 'a')]);
    await eventually(() => expect(app.payloads()).toEqual([{ key: 'a' }]));
  });

  it.each([
    ['a wrong password', { DEEDGATE_KAFKA_SASL_PASSWORD: `not-${password}` }, /authentication failed/i],
    ['a broker that it does not trust', { DEEDGATE_KAFKA_TLS_CA_FILE: '' }, /self.signed certificate/],
  ])('names %s as its trouble', async (_, env, trouble) => {
    const app = await start({ env, ready: false });
    await eventually(() => expect(app.bus.trouble()).toMatch(trouble));
    expect(JSON.stringify(app.logged)).not.toContain(password);
  });
});
