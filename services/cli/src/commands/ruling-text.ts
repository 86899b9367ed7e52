import type { Ruling } from '@deedgate/contracts';

export function rulingText({ denial, requirements, why }: Ruling): string {
  if (denial) return `denied (${denial.question}: ${denial.code}${denial.rule ? `, ${denial.rule}` : ''})`;
  if (!requirements) return 'allowed';
  const seats = requirements.seats.map(({ role, quorum }) => (quorum > 1 ? `${quorum} of ${role}` : role));
  const needs = [...seats, ...(requirements.release ? ['a release'] : [])].join(' and ');
  return `needs ${needs}${why ? ` (${why.join(', ')})` : ''}`;
}
