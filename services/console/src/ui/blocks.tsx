import { CircleAlert, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Tone } from './badges';

interface Titled {
  title: ReactNode;
  children?: ReactNode;
}

export function Page({ title, about, actions, children }: Titled & { about?: ReactNode; actions?: ReactNode }) {
  return (
    <main className="page" tabIndex={0}>
      <div className="page-body">
        <header className="page-head">
          <div>
            <h1>{title}</h1>
            {about && <p className="muted">{about}</p>}
          </div>
          {actions && <div className="buttons">{actions}</div>}
        </header>
        {children}
      </div>
    </main>
  );
}

export function Section({ title, aside, children }: Titled & { aside?: ReactNode }) {
  return (
    <section className="section">
      <div className="section-head">
        <h2>{title}</h2>
        {aside}
      </div>
      {children}
    </section>
  );
}

interface NoticeProps extends Titled {
  tone: Tone;
  icon?: LucideIcon;
  role?: 'alert' | 'status';
}

export function Notice({ tone, icon: Icon = CircleAlert, role, title, children }: NoticeProps) {
  return (
    <div className={`notice ${tone}`} role={role}>
      <Icon />
      <div className="stack">
        <strong>{title}</strong>
        {children}
      </div>
    </div>
  );
}

export function Empty({ icon: Icon, title, children }: Titled & { icon: LucideIcon }) {
  return (
    <div className="empty">
      <Icon />
      <strong>{title}</strong>
      {children}
    </div>
  );
}

/** A list of named values, without the rows that have none. */
export function Facts({ rows }: { rows: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(rows).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export const Field = ({ label, hint, children }: { label: ReactNode; hint?: ReactNode; children: ReactNode }) => (
  <label className="field">
    <span>{label}</span>
    {children}
    {hint && <small className="muted">{hint}</small>}
  </label>
);

export const Options = ({ values, name = String }: { values: readonly string[]; name?: (value: string) => string }) =>
  values.map((value) => (
    <option key={value} value={value}>
      {name(value)}
    </option>
  ));
