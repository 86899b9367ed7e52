import { z } from 'zod';
import type { Preset } from './preset';

// One bare address, so that a rule on its ending is a rule on where the mail goes. "%" and "!" ask a relay to reroute.
const Address = z
  .string()
  .max(254)
  .regex(/^[\w.+'=-]+@[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*$/, 'must be one bare address, such as ana@example.com');
const Addresses = z.array(Address).max(50);

export const SMTP_TOOLS = {
  send_email: {
    description: 'Send a plain-text email. It cannot be recalled. The result lists any recipients that were rejected.',
    risk: 'external-side-effect',
    reversibility: 'irreversible',
    input: z.strictObject({
      to: Addresses.min(1),
      cc: Addresses.optional(),
      bcc: Addresses.optional(),
      subject: z
        .string()
        .max(500)
        .regex(/^[^\r\n]+$/, 'must be one line'),
      text: z.string().min(1),
    }),
    summary: `'Email "' + args.subject + '" to ' + args.to.join(', ') + (has(args.cc) ? '; cc ' + args.cc.join(', ') : '') + (has(args.bcc) ? '; bcc ' + args.bcc.join(', ') : '')`,
    timeout: '60s',
  },
} satisfies Record<string, Preset>;

interface Relay {
  host: string;
  port: number;
  tls?: 'starttls' | 'implicit' | 'none';
  ca?: string;
}

/** nodemailer's connection options. Left to itself, it goes on in clear text when a relay offers no TLS. */
export function smtpOptions({ host, port, tls, ca }: Relay) {
  const loopback = /^(localhost|127(\.\d+){3}|::1)$/i.test(host);
  const mode = tls ?? (port === 465 ? 'implicit' : loopback ? 'none' : 'starttls');
  return {
    host,
    port,
    secure: mode === 'implicit',
    requireTLS: mode === 'starttls',
    ignoreTLS: mode === 'none',
    tls: { ca },
  };
}

/** A Message-ID in the sender's own domain. */
export const messageIdOf = (id: string, from: string) =>
  `<${id}@${from.slice(from.lastIndexOf('@') + 1).replace('>', '')}>`;
