import { NO_STREAM } from '@deedgate/event-store';
import { logUpTo } from '../../services/audit/src/answers/events';
import { events, ids, streamName, useFixtures } from '../event-store/fixtures';

const { folder, open } = useFixtures();

test('pages of the log shrink where its events are large, and hold each event up to the position once', async () => {
  const store = await open({ dataDir: folder() });
  const large = JSON.stringify('x'.repeat(100_000));
  const written = [...events(207), ...events(100, large), ...events(30)];
  await store.append(streamName(), NO_STREAM, written);
  const last = await store.head();
  await store.append(streamName(), NO_STREAM, events(5));

  const pages = [];
  for await (const page of logUpTo(store, last)) pages.push(page);
  expect(ids(pages.flat())).toEqual(ids(written));
  expect(pages[0]).toHaveLength(200);
  const largeInEach = pages.map((page) => page.filter(({ body }) => body === large).length);
  expect(Math.max(...largeInEach)).toBeLessThanOrEqual(30);
});
