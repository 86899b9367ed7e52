const { Metadata, status } = require('@grpc/grpc-js');
const { StreamIdentifier, UUID } = require('@eventstore/db-client/generated/shared_pb');
const { ReadResp } = require('@eventstore/db-client/generated/streams_pb');

/** A gRPC failure as the server words it. The client picks its error class by the `exception` trailer. */
function failure(code, details, trailers = {}) {
  const metadata = new Metadata();
  for (const [key, value] of Object.entries(trailers)) metadata.set(key, String(value));
  return { code: status[code], details, metadata };
}

const identifier = (stream) => new StreamIdentifier().setStreamName(new Uint8Array(Buffer.from(stream)));
const streamNameOf = (message) => Buffer.from(message.getStreamIdentifier().getStreamName_asU8()).toString();
const bytesOf = (response) => Buffer.from(response.serializeBinary());

/** Encoded once for all readers. */
function eventResponse(event) {
  if (event.encoded) return event.encoded;
  const position = String(event.position);
  const recorded = new ReadResp.ReadEvent.RecordedEvent()
    .setId(new UUID().setString(event.id))
    .setStreamIdentifier(identifier(event.stream))
    .setStreamRevision(String(event.revision))
    .setCommitPosition(position)
    .setPreparePosition(position)
    .setData(new Uint8Array(event.data));
  recorded.getMetadataMap().set('type', event.type).set('content-type', event.contentType).set('created', '0');
  event.encoded = bytesOf(
    new ReadResp().setEvent(new ReadResp.ReadEvent().setEvent(recorded).setCommitPosition(position)),
  );
  return event.encoded;
}

const responses = {
  event: eventResponse,
  notFound: (stream) =>
    bytesOf(new ReadResp().setStreamNotFound(new ReadResp.StreamNotFound().setStreamIdentifier(identifier(stream)))),
  confirmation: () =>
    bytesOf(new ReadResp().setConfirmation(new ReadResp.SubscriptionConfirmation().setSubscriptionId('stand-in'))),
  caughtUp: () => bytesOf(new ReadResp().setCaughtUp(new ReadResp.CaughtUp())),
  checkpoint: ({ position }) =>
    bytesOf(
      new ReadResp().setCheckpoint(
        new ReadResp.Checkpoint().setCommitPosition(String(position)).setPreparePosition(String(position)),
      ),
    ),
};

module.exports = { failure, responses, streamNameOf };
