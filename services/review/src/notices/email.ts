import { messageIdOf, type NoticesConfig, smtpOptions } from '@deedgate/config';
import { type Action, fields } from '@deedgate/contracts';
import type { Runtime } from '@deedgate/runtime';
import { type Channel, codeOf, forRoles, SEND_TIMEOUT_MS, SendFailure } from './channel';
import { headlineOf, linkTo, requestFields, standingOf } from './wording';

/** Mail scanners open links, so an address that an agent wrote would be called before anyone approved. */
const unlinked = (text: string) => text.replaceAll('://', '[://]').replace(/(www)\./gi, '$1[.]');

const bodyOf = (action: Action, publicUrl: string) =>
  [
    standingOf(action),
    `See it in the console. Opening this link changes nothing:\n${linkTo(publicUrl, action)}`,
    unlinked(fields(requestFields(action))),
  ].join('\n\n');

export async function emailChannel(
  email: NonNullable<NoticesConfig['email']>,
  publicUrl: string,
  { config, names }: Runtime,
): Promise<Channel> {
  const { createTransport } = await import('nodemailer');
  const transport = createTransport({
    ...smtpOptions(email),
    auth: email.user ? { user: email.user, pass: email.password } : undefined,
    connectionTimeout: SEND_TIMEOUT_MS,
    greetingTimeout: SEND_TIMEOUT_MS,
    socketTimeout: SEND_TIMEOUT_MS,
  });
  const { from } = email;

  function addressesOf(roles: string[]): string[] {
    const holders = [...config.people.values()].filter((person) => person.roles.some((role) => roles.includes(role)));
    const all = [...holders.flatMap((person) => person.email ?? []), ...forRoles(email.to, roles).flat()];
    return [...new Map(all.map((address) => [address.toLowerCase(), address])).values()];
  }

  async function send(id: string, address: string, subject: string, text: string): Promise<void> {
    const headers = { 'Auto-Submitted': 'auto-generated' };
    try {
      await transport.sendMail({
        from,
        to: { name: '', address },
        subject,
        text,
        headers,
        messageId: messageIdOf(id, from),
      });
    } catch (error) {
      throw new SendFailure(codeOf(error));
    }
  }

  return {
    name: 'email',
    deliveries: (action, occasion) =>
      occasion
        ? addressesOf(occasion.roles).map((address) => ({
            to: names.hash('email', address.toLowerCase()),
            version: occasion.key,
            send: (id) => send(id, address, headlineOf(occasion.reason, action), bodyOf(action, publicUrl)),
          }))
        : [],
  };
}
