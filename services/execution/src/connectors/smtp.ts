import { messageIdOf, SMTP_TOOLS, smtpOptions } from '@deedgate/config';
import { Readable } from 'node:stream';
import MailComposer from 'nodemailer/lib/mail-composer';
import { encodeWord } from 'nodemailer/lib/mime-funcs';
import SMTPConnection, { type SMTPConnectionSendInfo, type SMTPEnvelope } from 'nodemailer/lib/smtp-connection';
import type { Call, Outcome } from './connector';
import { argumentsOf, done, operationOf } from './operations';
import type { ConfigOf, Provider } from './provider';

type Config = ConfigOf<'smtp'>;
type SmtpError = Error & { code?: string; responseCode?: number };

function mailOf({ from }: Config, call: Call) {
  const { to, cc = [], bcc = [], subject, text } = argumentsOf(operationOf(SMTP_TOOLS, call).input, call);
  return { from, to, cc, bcc, subject, text, messageId: messageIdOf(call.requestId, from) };
}

/** Once the message is on its way, only the relay's answer to it tells that it was not taken. */
function failureOf({ message, code, responseCode }: SmtpError, messageStarted: boolean): Outcome {
  const error = `SMTP: ${message}`;
  if (messageStarted && !(code === 'EMESSAGE' && responseCode)) return { kind: 'ambiguous', error };
  return { kind: responseCode && responseCode >= 500 ? 'refused' : 'not_sent', error };
}

/** Sends over a connection of its own, since `sendMail` does not say how far a failed send got. */
function deliver(config: Config, envelope: SMTPEnvelope, message: Buffer, timeoutMs: number) {
  return new Promise<SMTPConnectionSendInfo | Outcome>((resolve) => {
    const connection = new SMTPConnection(smtpOptions(config));
    let messageStarted = false;
    const body = new Readable({
      read() {
        messageStarted = true;
        this.push(message);
        this.push(null);
      },
    });

    const timer = setTimeout(() => fail(new Error(`timed out after ${Math.round(timeoutMs)} ms`)), timeoutMs);
    function end(result: SMTPConnectionSendInfo | Outcome) {
      resolve(result);
      clearTimeout(timer);
      // This also drops the steps still to come, so nothing is sent after a timeout.
      connection.close();
    }
    const fail = (error: SmtpError) => end(failureOf(error, messageStarted));
    const send = () =>
      connection.send(envelope, body, (error, info) => {
        if (error) return fail(error);
        connection.quit();
        end(info);
      });

    connection.on('error', fail);
    connection.connect((error) => {
      if (error) return fail(error);
      if (!config.user) return send();
      connection.login({ user: config.user, pass: config.password }, (error) => (error ? fail(error) : send()));
    });
  });
}

export function openSmtp(config: Config): Provider {
  const { user, password } = config;
  return {
    // The second is what AUTH PLAIN encodes.
    secrets: password ? [password, `\0${user}\0${password}`] : [],
    keyLifetimeMs: 0,
    async call(call, timeoutMs) {
      const mail = mailOf(config, call);
      // Left as it is, "=?…?=" would be decoded for the recipient into words that no reviewer saw.
      const subject = mail.subject.includes('=?') ? encodeWord(mail.subject, 'B', 52) : mail.subject;
      const mime = new MailComposer({ ...mail, subject, disableFileAccess: true, disableUrlAccess: true }).compile();
      const sent = await deliver(config, mime.getEnvelope(), await mime.build(), timeoutMs);
      if ('kind' in sent) return sent;
      const { accepted, rejectedErrors = [], response } = sent;
      const rejected = rejectedErrors.map((error) => ({
        address: error.recipient ?? '',
        reason: error.response ?? '',
      }));
      return done({ message_id: mail.messageId, accepted, rejected, response });
    },
    describe: (call) => ({ relay: `${config.host}:${config.port}`, ...mailOf(config, call) }),
    close: () => Promise.resolve(),
  };
}
