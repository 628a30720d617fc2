import { create, toBinary, type MessageInitShape } from '@bufbuild/protobuf';
import { frameRecord } from '../src/formats/containers/tfrecord.ts';
import { EventSchema } from '../src/proto/gen/event_pb.ts';

type EventInit = Pick<MessageInitShape<typeof EventSchema>, 'step' | 'what'>;

/** A synthetic events file: the version record, then these. */
export function eventsFile(...events: EventInit[]): Buffer {
  const all: EventInit[] = [{ what: { case: 'fileVersion', value: 'brain.Event:2' } }, ...events];
  return Buffer.concat(
    all.map((event) => frameRecord(toBinary(EventSchema, create(EventSchema, { wallTime: 1.7e9, ...event })))),
  );
}

export function taggedRun(tag: string, step: number, runMetadata: Uint8Array): EventInit {
  return { step: BigInt(step), what: { case: 'taggedRunMetadata', value: { tag, runMetadata } } };
}

export function scalar(step: number): EventInit {
  const value = [{ tag: 'loss', value: { case: 'simpleValue' as const, value: 0.5 } }];
  return { step: BigInt(step), what: { case: 'summary', value: { value } } };
}
