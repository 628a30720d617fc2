import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import { maskedCrc } from '../src/formats/containers/tfrecord.ts';
import { EventSchema } from '../src/proto/gen/event_pb.ts';

export function tfRecord(payload: Uint8Array): Buffer {
  const record = Buffer.alloc(payload.length + 16);
  record.writeBigUInt64LE(BigInt(payload.length));
  record.writeUInt32LE(maskedCrc(record, 0, 8), 8);
  record.set(payload, 12);
  record.writeUInt32LE(maskedCrc(payload, 0, payload.length), payload.length + 12);
  return record;
}

type EventInit = Pick<MessageInitShape<typeof EventSchema>, 'step' | 'what'>;

/** A synthetic events file: the version record, then these. */
export function eventsFile(...events: EventInit[]): Buffer {
  const all: EventInit[] = [{ what: { case: 'fileVersion', value: 'brain.Event:2' } }, ...events];
  return Buffer.concat(
    all.map((event) => tfRecord(toBinary(EventSchema, create(EventSchema, { wallTime: 1.7e9, ...event })))),
  );
}

export function taggedRun(tag: string, step: number, runMetadata: Uint8Array): EventInit {
  return { step: BigInt(step), what: { case: 'taggedRunMetadata', value: { tag, runMetadata } } };
}

export function scalar(step: number): EventInit {
  const value = [{ tag: 'loss', value: { case: 'simpleValue' as const, value: 0.5 } }];
  return { step: BigInt(step), what: { case: 'summary', value: { value } } };
}
