import { type Action, type Answer, isOpen, type ReviewRecord } from '@deedgate/contracts';
import { Check, CircleDashed, KeyRound, User, X } from 'lucide-react';
import { Link } from 'react-router';
import { Code, Text } from '../content/text';
import { approvalCount } from '../decide/abilities';
import { Facts, Section } from '../ui/blocks';
import { counted } from '../ui/format';
import { Ago, Moment } from '../ui/time';
import { QUESTIONS } from './wording';

const CAPACITIES = { policy: 'the rules', standing: 'standing approval', service: 'service', person: undefined };

function Vote({ review, counts }: { review: ReviewRecord; counts: boolean }) {
  const approved = review.decision === 'approved';
  const Icon = approved ? Check : X;
  return (
    <li>
      <Icon className={!counts ? 'muted' : approved ? 'positive' : 'urgent'} />
      <div>
        <strong>
          <Text>{review.reviewer_id}</Text>
        </strong>{' '}
        {review.decision}
        <small className="muted">
          {CAPACITIES[review.reviewer_kind] ?? review.reviewer_role} · <Ago at={review.reviewed_at} />
          {!counts && ' · no longer counts'}
        </small>
        {review.comment && (
          <blockquote>
            <Text>{review.comment}</Text>
          </blockquote>
        )}
      </div>
    </li>
  );
}

function Approvals({ action }: { action: Action }) {
  const { given, needed } = approvalCount(action);
  const { seats = [], release } = action.requirements ?? {};
  if (needed === 0 && action.reviews.length === 0) return null;
  return (
    <Section title="Approvals" aside={needed > 0 && <span className="muted">{`${given} of ${needed}`}</span>}>
      <ul className="checks">
        {action.reviews.map((review) => (
          <Vote
            key={review.review_id}
            review={review}
            counts={action.counted_reviews?.includes(review.review_id) ?? true}
          />
        ))}
        {action.status === 'awaiting_review' && (
          <li>
            <CircleDashed className="muted" />
            <div>
              Waiting for <Text>{action.awaiting_roles?.join(', ') ?? ''}</Text>
              {needed > 1 && (
                <small className="muted">
                  <Text>{`Needs ${seats.map(({ role, quorum }) => `${counted(quorum, 'approval')} from ${role}`).join(' and ')}`}</Text>
                </small>
              )}
            </div>
          </li>
        )}
        {release && (
          <li>
            <KeyRound className={action.released_by ? 'positive' : 'muted'} />
            <Text>{action.released_by ? `Released by ${action.released_by}` : 'Not released'}</Text>
          </li>
        )}
      </ul>
    </Section>
  );
}

function AnswerRow({ answer: { question, allowed, rule } }: { answer: Answer }) {
  const [Icon, look] = allowed ? [Check, 'positive'] : question === 'approval' ? [User, 'caution'] : [X, 'urgent'];
  return (
    <li>
      <Icon className={look} />
      <div>
        {QUESTIONS[question]}
        <small className="muted">
          <Text>{`${allowed ? 'Yes' : 'No'}${rule ? ` · ${rule}` : ''}`}</Text>
        </small>
      </div>
    </li>
  );
}

export const traceLink = (run: string, agent: string) =>
  `/audit/runs/trace?${new URLSearchParams({ run, agent }).toString()}`;

/** What the rules and the reviewers have said. */
export function Judgement({ action, auditor }: { action: Action; auditor: boolean }) {
  const { why = [], answers = [], run_id, resource, input_refs, digest } = action;
  return (
    <div className="judgement">
      {why.length > 0 && (
        <Section title={`Why a person ${isOpen(action.status) ? 'is' : 'was'} needed`}>
          <ul className="bullets">
            {why.map(({ message, rule }, index) => (
              <li key={index}>
                <Text>{message}</Text>{' '}
                {rule && (
                  <small className="muted">
                    Rule <Text>{rule}</Text>
                  </small>
                )}
              </li>
            ))}
          </ul>
        </Section>
      )}
      <Approvals action={action} />
      {answers.length > 0 && (
        <Section title="The five questions">
          <ul className="checks">
            {answers.map((answer) => (
              <AnswerRow key={answer.question} answer={answer} />
            ))}
          </ul>
        </Section>
      )}
      <Section title="Details">
        <Facts
          rows={{
            Resource: resource && <Code>{resource}</Code>,
            Run:
              run_id &&
              (auditor ? (
                <Link to={traceLink(run_id, action.requested_by)}>
                  <Text>{run_id}</Text>
                </Link>
              ) : (
                <Code>{run_id}</Code>
              )),
            Inputs: input_refs.length > 0 && <Code>{input_refs.join('\n')}</Code>,
            Requested: <Moment at={action.requested_at} />,
            Id: <Code>{action.id}</Code>,
            Digest: digest && <code title={digest}>{digest.slice(0, 16)}…</code>,
          }}
        />
      </Section>
    </div>
  );
}
