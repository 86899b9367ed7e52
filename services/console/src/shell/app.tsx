import { OPERATOR } from '@deedgate/contracts';
import { useQuery } from '@tanstack/react-query';
import { CloudOff, OctagonPause } from 'lucide-react';
import { Link, Navigate, Route, Routes } from 'react-router';
import { CompensationPage } from '../audit/compensation-page';
import { DriftPage } from '../audit/drift-page';
import { ExplainPage } from '../audit/explain-page';
import { HealthPage } from '../audit/health-page';
import { RunsPage } from '../audit/runs-page';
import { TracePage } from '../audit/trace-page';
import { TrailPage } from '../audit/trail-page';
import { Text } from '../content/text';
import { scopeOf } from '../controls/halts';
import { ControlsPage } from '../controls/controls-page';
import { MeContext, meQuery, useControl, useMe } from '../gate/queries';
import { Inbox } from '../inbox/inbox';
import { Loaded } from '../ui/loaded';
import { Sidebar } from './sidebar';
import { SignIn } from './sign-in';

function Banners() {
  const { data, isError } = useControl();
  const mayResume = useMe().roles.includes(OPERATOR);
  return (
    <div role="status">
      {isError && (
        <p className="banner warn">
          <CloudOff /> The gate is not answering, so this page may be out of date. Still trying.
        </p>
      )}
      {data && data.halts.length > 0 && (
        <p className="banner bad">
          <OctagonPause />
          <span>
            <strong>Halted:</strong> <Text>{data.halts.map(scopeOf).join('; ')}</Text>. Approved effects wait.
          </span>
          <Link to="/controls">{mayResume ? 'Resume…' : 'Details'}</Link>
        </p>
      )}
    </div>
  );
}

const Workspace = () => (
  <div className="shell">
    <Sidebar />
    <div className="workspace">
      <Banners />
      <Routes>
        <Route element={<Inbox />}>
          <Route index element={null} />
          <Route path="actions/:id" element={null} />
        </Route>
        <Route path="controls" element={<ControlsPage />} />
        <Route path="audit/actions" element={<TrailPage />} />
        <Route path="audit/actions/:id" element={<ExplainPage />} />
        <Route path="audit/compensation" element={<CompensationPage />} />
        <Route path="audit/runs" element={<RunsPage />} />
        <Route path="audit/runs/trace" element={<TracePage />} />
        <Route path="audit/drift" element={<DriftPage />} />
        <Route path="audit/health" element={<HealthPage />} />
        <Route path="*" element={<Navigate to="/" replace />} />
      </Routes>
    </div>
  </div>
);

export const App = ({ signInError }: { signInError?: Error }) => (
  <Loaded query={useQuery(meQuery)}>
    {(me) =>
      me ? (
        <MeContext value={me}>
          <Workspace />
        </MeContext>
      ) : (
        <SignIn error={signInError} />
      )
    }
  </Loaded>
);
