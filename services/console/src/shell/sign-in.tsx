import { sessionRoutes } from '@deedgate/contracts';
import { useMutation, useQuery } from '@tanstack/react-query';
import { gate, keepSecret } from '../gate/client';
import { Field } from '../ui/blocks';
import { fieldsOf } from '../ui/dialog';
import { Failure } from '../ui/loaded';
import { leaveForProvider } from './arrival';
import logo from './logo.svg';

export function SignIn({ error }: { error?: Error }) {
  const oidc = useQuery({ queryKey: ['methods'], queryFn: () => gate.call(sessionRoutes.getSignInMethods) }).data?.oidc;
  const signingIn = useMutation({
    mutationFn: async (token?: string) => {
      if (token === undefined) await leaveForProvider();
      else keepSecret(await gate.call(sessionRoutes.signInWithToken, { body: { token } }));
    },
  });
  return (
    <main className="sign-in">
      <div className="stack">
        <img src={logo} alt="" width={44} height={44} />
        <h1>Sign in to Deedgate</h1>
        <p className="muted">Review what agents ask to do, before they do it.</p>
        <Failure error={signingIn.isIdle ? error : signingIn.error} />
        {oidc && (
          <>
            <button className="primary" disabled={signingIn.isPending} onClick={() => signingIn.mutate(undefined)}>
              Continue with single sign-on
            </button>
            <p className="divider muted">or</p>
          </>
        )}
        <form
          className="stack"
          onSubmit={(event) => {
            event.preventDefault();
            signingIn.mutate(fieldsOf(event.currentTarget)('token') ?? '');
          }}
        >
          <Field label="Personal token">
            <input name="token" type="password" autoComplete="current-password" required />
          </Field>
          <button className={oidc ? undefined : 'primary'} disabled={signingIn.isPending}>
            Sign in
          </button>
        </form>
      </div>
    </main>
  );
}
