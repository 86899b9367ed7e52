import { sessionRoutes } from '@deedgate/contracts';
import { gate, keepSecret } from '../gate/client';

const RETURN_TO = 'deedgate.return-to';

export async function leaveForProvider(): Promise<void> {
  const { url } = await gate.call(sessionRoutes.startOidc);
  sessionStorage.setItem(RETURN_TO, location.hash);
  location.assign(url);
}

const linkCode = () =>
  location.hash.startsWith('#/sign-in?') ? new URLSearchParams(location.hash.split('?')[1]).get('code') : null;

/** Finishes a sign-in that the address carries, takes its code out of the history, and gives any refusal. */
export async function arrive(): Promise<Error | undefined> {
  // A link pasted over an open console changes only the hash, which loads nothing.
  addEventListener('hashchange', () => linkCode() && location.reload());

  const { href: url, pathname, search } = location;
  const code = linkCode();
  try {
    if (code) {
      history.replaceState(null, '', `${pathname}#/`);
      keepSecret(await gate.call(sessionRoutes.signInWithLink, { body: { code } }));
    } else if (new URLSearchParams(search).has('state')) {
      history.replaceState(null, '', pathname + (sessionStorage.getItem(RETURN_TO) ?? ''));
      keepSecret(await gate.call(sessionRoutes.finishOidc, { body: { url } }));
    }
    return undefined;
  } catch (error) {
    if (error instanceof Error) return error;
    throw error;
  }
}
