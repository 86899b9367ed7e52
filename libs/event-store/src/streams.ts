import { KEY_STREAM_PREFIX } from '@deedgate/contracts';

/** The most that a follower is handed at once. Only a batch's last entry may cross a bound. */
export const BATCH = { entries: 1000, characters: 4 * 1024 * 1024 };

export const isKeyStream = (stream: string): boolean => stream.startsWith(KEY_STREAM_PREFIX);

export function assertKeyStream(stream: string): void {
  if (!isKeyStream(stream)) throw new Error(`Only key streams can be deleted, and "${stream}" is not one`);
}
