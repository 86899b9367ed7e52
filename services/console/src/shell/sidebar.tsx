import { AUDITOR, sessionRoutes } from '@deedgate/contracts';
import { useMutation, useQuery } from '@tanstack/react-query';
import {
  Activity,
  Inbox,
  Keyboard,
  LogOut,
  type LucideIcon,
  Menu,
  Monitor,
  Moon,
  ScrollText,
  SlidersHorizontal,
  Sun,
  TrendingDown,
  Undo2,
  Waypoints,
} from 'lucide-react';
import { useEffect, useState } from 'react';
import { Link, useLocation } from 'react-router';
import { Text } from '../content/text';
import { gate } from '../gate/client';
import { queueQuery, useMe } from '../gate/queries';
import { Dialog } from '../ui/dialog';
import { number } from '../ui/format';
import { Failure } from '../ui/loaded';
import { useShortcut } from '../ui/shortcut';
import logo from './logo.svg';
import { applyTheme, savedTheme, type Theme } from './theme';

const AUDIT_PAGES = [
  { to: '/audit/actions', icon: ScrollText, label: 'Audit trail' },
  { to: '/audit/runs', icon: Waypoints, label: 'Runs' },
  { to: '/audit/compensation', icon: Undo2, label: 'Compensation' },
  { to: '/audit/drift', icon: TrendingDown, label: 'Drift' },
  { to: '/audit/health', icon: Activity, label: 'Review health' },
];

const SHORTCUTS = {
  J: 'Next request',
  K: 'Previous request',
  A: 'Move to Approve or Release; Enter then presses it',
  R: 'Reject',
  E: 'Edit',
  X: 'Select for a bulk decision',
  '?': 'Show this list',
};

const THEME_LOOKS: Record<Theme, { icon: LucideIcon; next: Theme }> = {
  system: { icon: Monitor, next: 'light' },
  light: { icon: Sun, next: 'dark' },
  dark: { icon: Moon, next: 'system' },
};

function Item({ to, icon: Icon, label, count }: { to: string; icon: LucideIcon; label: string; count?: number }) {
  const { pathname } = useLocation();
  const current = to === '/' ? /^\/($|actions)/.test(pathname) : pathname.startsWith(to);
  return (
    <Link to={to} aria-current={current ? 'page' : undefined}>
      <Icon /> {label} {count ? <span className="count">{number(count)}</span> : null}
    </Link>
  );
}

function Shortcuts() {
  const [open, setOpen] = useState(false);
  useShortcut('?, shift+?', () => setOpen(true));
  return (
    <>
      <button
        className="quiet icon"
        aria-label="Keyboard shortcuts"
        title="Keyboard shortcuts"
        onClick={() => setOpen(true)}
      >
        <Keyboard />
      </button>
      {open && (
        <Dialog title="Keyboard shortcuts" onClose={() => setOpen(false)}>
          <ul className="dialog-body">
            {Object.entries(SHORTCUTS).map(([key, does]) => (
              <li key={key} className="inline">
                <kbd>{key}</kbd> {does}
              </li>
            ))}
          </ul>
        </Dialog>
      )}
    </>
  );
}

function Account() {
  const me = useMe();
  const [theme, setTheme] = useState(savedTheme);
  useEffect(() => applyTheme(theme), [theme]);
  const { icon: ThemeIcon, next } = THEME_LOOKS[theme];
  const signOut = useMutation({
    mutationFn: () => gate.call(sessionRoutes.signOut),
    onSuccess: () => location.reload(),
  });
  return (
    <div className="account">
      <Failure error={signOut.error} />
      <strong>
        <Text>{me.id}</Text>
      </strong>
      <small className="muted">{me.roles.join(', ') || 'No roles'}</small>
      <div className="buttons">
        <button
          className="quiet icon"
          aria-label={`Theme: ${theme}`}
          title={`Theme: ${theme}`}
          onClick={() => setTheme(next)}
        >
          <ThemeIcon />
        </button>
        <Shortcuts />
        <button className="quiet icon" aria-label="Sign out" title="Sign out" onClick={() => signOut.mutate()}>
          <LogOut />
        </button>
      </div>
    </div>
  );
}

export function Sidebar() {
  const me = useMe();
  const waiting = useQuery(queueQuery({ limit: 1 })).data?.total;
  const [menuOpen, setMenuOpen] = useState(false);
  useEffect(() => void (document.title = waiting ? `(${number(waiting)}) Deedgate` : 'Deedgate'), [waiting]);
  return (
    <header className={menuOpen ? 'sidebar open' : 'sidebar'}>
      <div className="brand">
        <img src={logo} alt="" width={22} height={22} /> Deedgate
        <button
          className="quiet icon"
          aria-label="Menu"
          aria-expanded={menuOpen}
          onClick={() => setMenuOpen(!menuOpen)}
        >
          <Menu />
        </button>
      </div>
      <nav aria-label="Main" onClick={() => setMenuOpen(false)}>
        <Item to="/" icon={Inbox} label="Inbox" count={waiting} />
        <Item to="/controls" icon={SlidersHorizontal} label="Controls" />
        {me.roles.includes(AUDITOR) && (
          <>
            <span className="group">Audit</span>
            {AUDIT_PAGES.map((page) => (
              <Item key={page.to} {...page} />
            ))}
          </>
        )}
      </nav>
      <Account />
    </header>
  );
}
