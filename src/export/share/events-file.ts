import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import { maskedCrc, RECORD_HEADER_BYTES } from '../../formats/containers/tfrecord.ts';
import type { SourceMessage } from '../../model/profile.ts';
import { EventSchema } from '../../proto/gen/event_pb.ts';
import { GraphDefSchema } from '../../proto/gen/graph_pb.ts';
import { RunMetadataSchema } from '../../proto/gen/run_metadata_pb.ts';

function record(event: MessageInitShape<typeof EventSchema>): Uint8Array {
  const payload = toBinary(EventSchema, create(EventSchema, event));
  const bytes = new Uint8Array(RECORD_HEADER_BYTES + payload.length + 4);
  const view = new DataView(bytes.buffer);
  view.setBigUint64(0, BigInt(payload.length), true);
  view.setUint32(8, maskedCrc(bytes, 0, 8), true);
  bytes.set(payload, RECORD_HEADER_BYTES);
  view.setUint32(bytes.length - 4, maskedCrc(payload, 0, payload.length), true);
  return bytes;
}

/** An events file written afresh from runs and graphs alone, so that no summary can come along. */
export async function* eventsFile(messages: SourceMessage[], strip: (message: SourceMessage) => Promise<Uint8Array>): AsyncGenerator<Uint8Array> {
  yield record({ what: { case: 'fileVersion', value: 'brain.Event:2' } });
  for (const message of messages) {
    const { tag, step } = message.event!;
    const value = await strip(message);
    yield record({
      step: BigInt(step),
      what: message.schema === RunMetadataSchema
        ? { case: 'taggedRunMetadata', value: { tag, runMetadata: value } }
        : { case: message.schema === GraphDefSchema ? 'graphDef' : 'metaGraphDef', value },
    });
  }
}
