import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import { frameRecord } from '../../formats/containers/tfrecord.ts';
import type { SourceMessage } from '../../model/profile.ts';
import { EventSchema } from '../../proto/gen/event_pb.ts';
import { GraphDefSchema } from '../../proto/gen/graph_pb.ts';
import { RunMetadataSchema } from '../../proto/gen/run_metadata_pb.ts';

function record(event: MessageInitShape<typeof EventSchema>): Uint8Array {
  return frameRecord(toBinary(EventSchema, create(EventSchema, event)));
}

/** An events file written afresh from runs and graphs alone, so that no summary can come along. */
export async function* eventsFile(
  messages: SourceMessage[],
  strip: (message: SourceMessage) => Promise<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  yield record({ what: { case: 'fileVersion', value: 'brain.Event:2' } });
  for (const message of messages) {
    const { tag, step } = message.event!;
    const value = await strip(message);
    yield record({
      step: BigInt(step),
      what:
        message.schema === RunMetadataSchema
          ? { case: 'taggedRunMetadata', value: { tag, runMetadata: value } }
          : { case: message.schema === GraphDefSchema ? 'graphDef' : 'metaGraphDef', value },
    });
  }
}
