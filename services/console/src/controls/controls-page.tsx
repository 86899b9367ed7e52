import { Code } from '../content/text';
import { useControl } from '../gate/queries';
import { Page } from '../ui/blocks';
import { Loaded } from '../ui/loaded';
import { Halts } from './halts';
import { Standing } from './standing';

export function ControlsPage() {
  const control = useControl();
  return (
    <Page
      title="Controls"
      about={
        control.data && (
          <>
            Rulebook in force: <Code>{control.data.policy_version}</Code>
          </>
        )
      }
    >
      <Loaded query={control}>
        {({ halts, standing_approvals }) => (
          <>
            <Halts halts={halts} />
            <Standing approvals={standing_approvals} />
          </>
        )}
      </Loaded>
    </Page>
  );
}
