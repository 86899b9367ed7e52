import { generateKeyPairSync, hash } from 'node:crypto';
import { parsePublicKeys, ProofError, signCheckpoint } from './checkpoint';
import { encodeFingerprints, Fingerprints, firstDifference } from './fingerprints';
import { proveInclusion } from './proofs';
import { leafHash, rootOf } from './tree';
import { verifyExport } from './verify-export';
import { verifyReceipt } from './verify-receipt';

const key = generateKeyPairSync('ed25519');
const nextKey = generateKeyPairSync('ed25519');

/** Events `e0`, `e1`, … dealt out over the streams in turn. */
function logOf(size, streams = 4, note = (index) => `naïve \uFFFD ${index}`) {
  const lines = [];
  for (let index = 0; index < size; index++) {
    const previous = lines[index - streams];
    lines.push(
      JSON.stringify({
        id: `e${index}`,
        type: 'noted',
        stream: `action-${index % streams}`,
        revision: Math.floor(index / streams),
        prev_hash: previous ? hash('sha256', previous) : null,
        data: { note: note(index) },
      }),
    );
  }
  return lines;
}

function printsOf(lines) {
  const prints = new Fingerprints();
  for (const line of lines) prints.add(leafHash(line));
  return prints.bytes;
}

const checkpointOf = (lines, more = {}, keys = [key]) =>
  signCheckpoint(
    {
      gate_id: 'gate',
      size: lines.length,
      root: rootOf(lines.map((line) => leafHash(line))),
      signed_at: '2027-01-01T00:00:00.000Z',
      fingerprints: encodeFingerprints(printsOf(lines)),
      ...more,
    },
    keys.map(({ privateKey }) => privateKey),
  );

const fileOf = (lines, checkpoint) => [...lines, JSON.stringify(checkpoint), ''].join('\n');

function verify(file, { older = undefined, keys = [key], chunk = 1 << 16 } = {}) {
  const bytes = Buffer.from(file);
  function* chunks() {
    for (let at = 0; at < bytes.length; at += chunk) yield bytes.subarray(at, at + chunk);
  }
  const trusted = keys.map(({ publicKey }) => publicKey);
  return verifyExport(chunks, trusted, older);
}

const log = logOf(12);
const signed = checkpointOf(log);

describe('verifyExport', () => {
  it.each([0, 1, 12, 5000])('accepts a log of %i events', async (size) => {
    const lines = logOf(size, 2000);
    const verified = await verify(fileOf(lines, checkpointOf(lines)), { older: checkpointOf([]) });
    expect(verified).toMatchObject({ checkpoint: { size }, streams: Math.min(size, 2000) });
  });

  it.each([1, 2, 7, 4096])('reads a BOM, CRLF and blank lines alike, in chunks of %i bytes', async (chunk) => {
    const saved = `\uFEFF${fileOf(log, signed).replaceAll('\n', '\r\n \r\n\n')}`.trimEnd();
    expect(await verify(saved, { chunk })).toEqual({ checkpoint: signed, streams: 4 });
  });

  it('catches a change to any one byte, and names its event', async () => {
    const short = logOf(3, 2);
    const file = Buffer.from(fileOf(short, checkpointOf(short)));
    for (let at = 0, line = 1; at < file.length; line += Number(file[at++] === 10)) {
      const changed = Buffer.from(file);
      changed[at]++;
      const error = await verify(changed).catch((thrown) => thrown);
      expect(error).toBeInstanceOf(ProofError);
      if (line <= short.length) expect(error.message).toMatch(`Event ${line}, on line ${line}`);
    }
  });

  it('names each dropped event, also the last of a stream', async () => {
    for (let index = 0; index < log.length - 1; index++) {
      await expect(verify(fileOf(log.toSpliced(index, 1), signed))).rejects.toThrow(
        new RegExp(`^Event ${index + 1}, .*id e${index + 1},.* follows a gap: 1 event`),
      );
    }
  });

  it('names an added event wherever it stands', async () => {
    const forged = JSON.stringify({ id: 'forged', type: 'noted', stream: 'action-9', revision: 0, prev_hash: null });
    for (let index = 0; index <= log.length; index++) {
      await expect(verify(fileOf(log.toSpliced(index, 0, forged), signed))).rejects.toThrow(
        new RegExp(`^Event ${index + 1}, .*id forged,.* was added`),
      );
    }
    await expect(verify(fileOf(log, signed) + forged)).rejects.toThrow(/Line 14 .*forged.* after the checkpoint/);
  });

  it('names events that changed places, within a stream or across streams', async () => {
    for (const other of [3, 6]) {
      const swapped = log.with(2, log[other]).with(other, log[2]);
      await expect(verify(fileOf(swapped, signed))).rejects.toThrow(/^Event 3, .* is out of order/);
    }
  });

  it('catches a cut tail, with or without the checkpoint', async () => {
    await expect(verify(fileOf(log.slice(0, 9), signed))).rejects.toThrow(/^Event 10, .*tail was cut, by 3 events/);
    await expect(verify(log.slice(0, 9).join('\n'))).rejects.toThrow('ends after event 9, without a checkpoint');
    await expect(verify(log.join('\n').slice(0, -5))).rejects.toThrow(/^Event 12, .*no checkpoint/);
    await expect(verify('')).rejects.toThrow('without a checkpoint');
  });

  it('catches a consistent rewrite, or a signed shorter log, only with an older checkpoint', async () => {
    const rewritten = logOf(14, 4, (index) => (index === 5 ? 'other' : `naïve \uFFFD ${index}`));
    const file = fileOf(rewritten, checkpointOf(rewritten));
    const bare = checkpointOf(log, { fingerprints: undefined });
    await expect(verify(file, { older: checkpointOf(log.slice(0, 5)) })).resolves.toBeDefined();
    await expect(verify(file, { older: signed })).rejects.toThrow(/^Event 6, .*changed.*older checkpoint/);
    await expect(verify(file, { older: bare })).rejects.toThrow('The log was rewritten');

    const shorter = fileOf(log.slice(0, 8), checkpointOf(log.slice(0, 8)));
    await expect(verify(shorter, { older: signed })).rejects.toThrow(/^Event 9, .*tail was cut/);
    await expect(verify(shorter, { older: bare })).rejects.toThrow('Events are missing');
  });

  it('catches by its chain an event that was changed before it was signed', async () => {
    const changed = log.with(1, log[1].replace('naïve', 'naive'));
    await expect(verify(fileOf(changed, checkpointOf(changed)))).rejects.toThrow(/^Event 2, .*prev_hash of event 6/);
    const dropped = log.toSpliced(1, 1);
    await expect(verify(fileOf(dropped, checkpointOf(dropped)))).rejects.toThrow(/^Event 5, .*where revision 0/);
  });

  it('trusts only the keys given, either of which serves during a rotation', async () => {
    const byBoth = fileOf(log, checkpointOf(log, {}, [nextKey, key]));
    await expect(verify(byBoth, { keys: [key] })).resolves.toBeDefined();
    await expect(verify(byBoth, { keys: [nextKey] })).resolves.toBeDefined();
    await expect(verify(fileOf(log, signed), { keys: [nextKey] })).rejects.toThrow('is signed by key');
    await expect(verify(byBoth, { older: { ...signed, size: 3 } })).rejects.toThrow('older checkpoint was changed');
    await expect(verify(byBoth, { older: checkpointOf(log, { gate_id: 'other' }) })).rejects.toThrow('of gate other');
  });

  it('refuses a line without end', async () => {
    await expect(verify(Buffer.alloc(33 << 20, 'x'))).rejects.toThrow('Line 1 is over 32 MB');
  });
});

it('narrows a difference to its neighbours in a log too long for a fingerprint each', () => {
  const fingerprints = encodeFingerprints(printsOf(log), 4);
  expect(fingerprints).toHaveLength(16);
  expect(firstDifference(printsOf(log), { size: 12, fingerprints }, 4)).toBeUndefined();
  expect(firstDifference(printsOf(log.with(7, '{}')), { size: 12, fingerprints }, 4)).toEqual({
    index: 6,
    kind: 'within',
    count: 3,
  });
});

it('reads several public keys from one file, however it was saved', () => {
  const pem = [key, nextKey].map(({ publicKey }) => publicKey.export({ type: 'spki', format: 'pem' })).join('\n');
  const keys = parsePublicKeys(`\uFEFF${pem.replaceAll('\n', '\r\n')}`);
  expect(keys.map((found) => found.equals(nextKey.publicKey))).toEqual([false, true]);
  expect(() => parsePublicKeys('not a key')).toThrow('no Ed25519 public key');
});

describe('verifyReceipt', () => {
  const leaves = log.map((line) => leafHash(line));
  const nodeAt = (level, index) => rootOf(leaves.slice(index * 2 ** level, (index + 1) * 2 ** level));
  const checkpoint = checkpointOf(log, { fingerprints: undefined, subject: { stream: 'action-1', events: 3 } });
  const check = async (indexes, lines = log) => {
    const events = await Promise.all(
      indexes.map(async (index) => ({ index, line: lines[index], proof: await proveInclusion(index, 12, nodeAt) })),
    );
    return verifyReceipt({ type: 'receipt', events, checkpoint }, [key.publicKey]).map(({ id }) => id);
  };

  it("accepts all of an action's events", async () => {
    expect(await check([1, 5, 9])).toEqual(['e1', 'e5', 'e9']);
  });

  it('refuses a changed, missing, repeated or foreign event', async () => {
    await expect(check([1, 5, 9], log.with(9, log[9].replace('noted', 'voted')))).rejects.toThrow('Event 3 of');
    await expect(check([1, 5])).rejects.toThrow('had 3 events');
    await expect(check([1, 5, 5])).rejects.toThrow('where revision 2');
    await expect(check([2, 6, 10])).rejects.toThrow('another action');
  });
});
