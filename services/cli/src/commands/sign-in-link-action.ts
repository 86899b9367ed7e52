import { sessionRoutes } from '@deedgate/contracts';
import { connect } from '../client';
import { print } from '../terminal';

export async function signInLink(): Promise<void> {
  print((await connect().call(sessionRoutes.createSignInLink)).url);
}
