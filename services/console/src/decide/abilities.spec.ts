import { obstacle } from './abilities';

test('approval is not offered to the person acted for, in whatever letter case the agent named them', () => {
  const me = { id: 'ana', kind: 'person', roles: ['lead'] };
  const waitingFor = (user_id) => ({ status: 'awaiting_review', awaiting_roles: ['lead'], reviews: [], user_id });
  expect(obstacle(waitingFor('Ana'), me)).toMatch(/on your behalf/);
  expect(obstacle(waitingFor('ben'), me)).toBeUndefined();
});
