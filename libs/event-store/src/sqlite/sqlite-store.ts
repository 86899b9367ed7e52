import type { EventStore } from '../port';
import { assertKeyStream } from '../streams';
import { whenUnlocked } from './busy';
import { openDatabase } from './database';
import { Doorbell } from './doorbell';
import { Feed } from './feed';
import { GroupCommit } from './group-commit';
import { logTable, toRowNumber } from './log-table';
import { StreamTable } from './stream-table';
import { writeAheadLog } from './wal';

export async function openSqliteStore(dataDir: string, onTrouble: (error: Error) => void): Promise<EventStore> {
  const db = await openDatabase(dataDir);
  const log = await whenUnlocked(() => logTable(db));
  const streams = await whenUnlocked(() => new StreamTable(db, log));
  const wal = await whenUnlocked(() => writeAheadLog(db, onTrouble));
  const doorbell = new Doorbell(dataDir, onTrouble);
  const feed = new Feed(log, doorbell, onTrouble);
  const writer = new GroupCommit(streams, (commit) => {
    feed.committed(commit);
    wal.recycleIfFull(commit.entries);
  });

  return {
    append: writer.append,
    read: (stream, fromRevision = 0) => whenUnlocked(() => streams.read(stream, fromRevision)),
    readLast: (stream) => whenUnlocked(() => streams.readLast(stream)),
    readLog: (after, limit) => whenUnlocked(() => log.after(toRowNumber(after), limit)),
    entryAt: (position) => whenUnlocked(() => log.at(position)),
    head: () => whenUnlocked(() => log.head()),
    follow: feed.follow,

    async deleteKeyStream(stream) {
      assertKeyStream(stream);
      await whenUnlocked(() => streams.erase(stream));
      await whenUnlocked(() => wal.truncate());
    },

    async close() {
      feed.close();
      await writer.settled();
      if (!db.open) return;
      db.close();
      doorbell.close();
    },
  };
}
