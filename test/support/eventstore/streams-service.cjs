const { Empty } = require('@eventstore/db-client/generated/shared_pb');
const { AppendResp, DeleteResp } = require('@eventstore/db-client/generated/streams_pb');
const { failure, responses, streamNameOf } = require('./wire.cjs');

const MAX_APPEND_BYTES = 1024 * 1024;
const SEARCH_WINDOW = 32;

function expectedRevisionOf(options) {
  if (options.hasRevision()) return Number(options.getRevision());
  return options.hasNoStream() ? -1 : 'any';
}

function proposedEvent(request) {
  const message = request.getProposedMessage();
  const metadata = message.getMetadataMap();
  return {
    id: message.getId().getString(),
    type: metadata.get('type'),
    contentType: metadata.get('content-type'),
    data: Buffer.from(message.getData_asU8()),
  };
}

function append(log, options, events) {
  if (events.reduce((bytes, { type, data }) => bytes + 2 * type.length + data.length, 0) > MAX_APPEND_BYTES) {
    throw failure('INVALID_ARGUMENT', `Maximum Append Size of ${MAX_APPEND_BYTES} Exceeded.`, {
      exception: 'maximum-append-size-exceeded',
      'maximum-append-size': MAX_APPEND_BYTES,
    });
  }
  const stream = streamNameOf(options);
  const revision = log.append(stream, expectedRevisionOf(options), events);
  const withRevision = (result, value, setNone) =>
    value < 0 ? result[setNone](new Empty()) : result.setCurrentRevision(String(value));
  return revision === undefined
    ? new AppendResp().setWrongExpectedVersion(
        withRevision(new AppendResp.WrongExpectedVersion(), log.revisionOf(stream), 'setCurrentNoStream'),
      )
    : new AppendResp().setSuccess(withRevision(new AppendResp.Success(), revision, 'setNoStream'));
}

function softDelete(log, options) {
  const [stream, expected] = [streamNameOf(options), expectedRevisionOf(options)];
  if (log.softDelete(stream, expected)) return new DeleteResp().setNoPosition(new Empty());
  throw failure('FAILED_PRECONDITION', 'Delete failed due to WrongExpectedVersion.', {
    exception: 'wrong-expected-version',
    'stream-name': stream,
    'expected-version': expected === 'any' ? -2 : expected,
  });
}

function read(log, options) {
  const [count, backwards] = [Number(options.getCount()), options.getReadDirection() === 1];
  if (options.hasAll()) {
    const all = options.getAll();
    const position = all.hasEnd() ? Infinity : Number(all.getPosition()?.getCommitPosition() ?? 0);
    if (log.isInsideRecord(position)) throw failure('UNKNOWN', 'Unexpected ReadAllResult: InvalidPosition');
    return log.readAll(position, count, backwards).map(responses.event);
  }
  const stream = streamNameOf(options.getStream());
  const from = options.getStream().hasEnd() ? Infinity : Number(options.getStream().getRevision());
  return log.readStream(stream, from, count, backwards)?.map(responses.event) ?? [responses.notFound(stream)];
}

/** A catch-up subscription to $all, filtered by stream prefix. It goes no faster than its reader. */
function subscribe(log, call, subscriptions) {
  const options = call.request.getOptions();
  const after = options.getAll().getPosition();
  const prefixes = options.getFilter()?.getStreamIdentifier().getPrefixList() ?? [''];
  const checkpointEvery = SEARCH_WINDOW * (options.getFilter()?.getCheckpointintervalmultiplier() ?? Infinity);
  let next = after ? log.indexAt(Number(after.getCommitPosition()) + 1) : 0;
  let caughtUp = false;

  function pump() {
    while (next < log.all.length && !call.writableNeedDrain) {
      const event = log.all[next++];
      if (prefixes.some((prefix) => event.stream.startsWith(prefix))) call.write(responses.event(event));
      if (next % checkpointEvery === 0) call.write(responses.checkpoint(event));
    }
    if (caughtUp || next < log.all.length) return;
    caughtUp = true;
    if (options.hasFilter()) call.write(responses.checkpoint(log.all.at(-1)));
    call.write(responses.caughtUp());
  }
  function forget() {
    log.off('appended', pump);
    call.off('drain', pump);
    subscriptions.delete(drop);
  }
  function drop(error) {
    forget();
    if (error) call.emit('error', error);
    else call.end();
  }

  subscriptions.add(drop);
  call.on('cancelled', forget).on('drain', pump);
  log.on('appended', pump);
  call.write(responses.confirmation());
  pump();
}

/** Read, Append and Delete. BatchAppend is left out, so a client that turned to it would fail. */
function streamsService(log, access, faults) {
  /** False when the call is to get no answer. */
  function admit(call, right, stream) {
    if (faults.unavailable) throw failure('UNAVAILABLE', 'Server Is Not Ready');
    access.check(call, right, stream);
    return faults.callsToIgnore === 0 || (faults.callsToIgnore--, false);
  }

  function write(call, reply, right, options, perform) {
    try {
      if (!admit(call, right, streamNameOf(options))) return;
      const response = perform();
      if (faults.repliesToLose[right] === 0) return reply(null, response);
      faults.repliesToLose[right]--;
      throw failure('ABORTED', 'Operation timed out: CommitTimeout');
    } catch (error) {
      reply(error);
    }
  }

  return {
    append(call, reply) {
      const requests = [];
      call.on('data', (request) => requests.push(request));
      call.on('end', () => {
        // A cancelled call ends too, perhaps with half of its events.
        if (call.cancelled || requests.length === 0) return;
        const options = requests.shift().getOptions();
        write(call, reply, '$w', options, () => append(log, options, requests.map(proposedEvent)));
      });
    },
    delete(call, reply) {
      const options = call.request.getOptions();
      write(call, reply, '$d', options, () => softDelete(log, options));
    },
    read(call) {
      const options = call.request.getOptions();
      try {
        if (!admit(call, '$r', options.hasAll() ? '$all' : streamNameOf(options.getStream()))) return;
        if (options.hasSubscription()) return subscribe(log, call, faults.subscriptions);
        for (const response of read(log, options)) call.write(response);
        call.end();
      } catch (error) {
        call.emit('error', error);
      }
    },
  };
}

module.exports = { streamsService };
