import type { Reversibility, Status } from '@deedgate/contracts';
import {
  Ban,
  CircleCheck,
  CircleDashed,
  CircleDot,
  CircleHelp,
  CircleX,
  Clock,
  Eye,
  KeyRound,
  Lock,
  type LucideIcon,
  Scale,
  Undo2,
} from 'lucide-react';
import type { ReactNode } from 'react';
import { sentenceCase } from './format';

export type Tone = 'neutral' | 'accent' | 'good' | 'warn' | 'bad';

export function Badge({
  tone = 'neutral',
  icon: Icon,
  children,
}: {
  tone?: Tone;
  icon?: LucideIcon;
  children: ReactNode;
}) {
  return (
    <span className={`badge ${tone}`}>
      {Icon && <Icon />}
      {children}
    </span>
  );
}

export const STATUS_LOOKS: Record<Status, { tone: Tone; icon: LucideIcon }> = {
  received: { tone: 'neutral', icon: CircleDashed },
  awaiting_review: { tone: 'accent', icon: CircleDot },
  awaiting_release: { tone: 'warn', icon: KeyRound },
  approved: { tone: 'good', icon: CircleDashed },
  executing: { tone: 'accent', icon: CircleDashed },
  succeeded: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  denied: { tone: 'bad', icon: Ban },
  rejected: { tone: 'bad', icon: CircleX },
  expired: { tone: 'neutral', icon: Clock },
  cancelled: { tone: 'neutral', icon: Ban },
  recorded: { tone: 'neutral', icon: CircleCheck },
  previewed: { tone: 'neutral', icon: Eye },
  undone: { tone: 'neutral', icon: Undo2 },
  unknown: { tone: 'warn', icon: CircleHelp },
};

export const StatusBadge = ({ status }: { status: Status }) => (
  <Badge {...STATUS_LOOKS[status]}>{sentenceCase(status)}</Badge>
);

const REVERSIBILITY_LOOKS: Record<Reversibility, { tone: Tone; icon: LucideIcon }> = {
  reversible: { tone: 'good', icon: Undo2 },
  compensatable: { tone: 'warn', icon: Scale },
  irreversible: { tone: 'bad', icon: Lock },
};

export const ReversibilityBadge = ({ value }: { value: Reversibility }) => (
  <Badge {...REVERSIBILITY_LOOKS[value]}>{value}</Badge>
);
