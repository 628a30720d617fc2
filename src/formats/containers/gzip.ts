import { InputError } from '../../model/errors.ts';
import { LIMITS } from '../../model/limits.ts';
import type { ByteSource } from '../../model/source.ts';
import { formatBytes } from '../../model/units.ts';
import { HEAD_BYTES, type Head, type Opening, type Reader } from '../parts.ts';
import { QUIET } from '../read-context.ts';
import { NotAProfileError } from '../refusals.ts';
import { tooLarge } from '../wire/fields.ts';
import { concatBytes, sliceSource } from '../wire/spans.ts';
import { inflate } from './inflate.ts';
import { PartsBuilder } from './parts-source.ts';

/** No more than this is kept until the whole is known to be within the limit. */
const UNCHECKED_BYTES = 128 << 20;
const GREATEST_RATIO = 1032;
/** Real profiles shrink by 5 to 50 times. Only one pattern, repeated, shrinks by this much. */
const BOMB_RATIO = 250;

export function matchGzip({ bytes }: Head): Reader | undefined {
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return undefined;
  return {
    isOneMessage: false,
    async read(source, opening) {
      const inner = await recogniseUnpacked(source, opening.recogniseInner);
      return inner.read(await unpack(source, inner.isOneMessage, opening), opening);
    },
  };
}

/** Unpacks only the head, so that a large file of another kind costs nothing. */
export async function recogniseUnpacked(source: ByteSource, recognise: (head: Head) => Reader): Promise<Reader> {
  const head = await unpackHead(source);
  try {
    return recognise(head);
  } catch (error) {
    const projectedBytes = source.size * GREATEST_RATIO > LIMITS.messageBytes ? await projectBomb(source) : 0;
    if (projectedBytes <= LIMITS.messageBytes) throw error;
    throw new NotAProfileError(
      `It holds no profile, and would unpack to about ${formatBytes(projectedBytes)}. The limit is ` +
        `${formatBytes(LIMITS.messageBytes)} for a protobuf message, and ${formatBytes(LIMITS.unpackedBytes)} in all.`,
    );
  }
}

/** The size of a file that goes on expanding as absurdly as it starts. 0 for an ordinary file. */
async function projectBomb(source: ByteSource): Promise<number> {
  const sampleBytes = 64 << 10;
  let size = 0;
  await inflate(sliceSource(source, { start: 0, end: sampleBytes }), QUIET, (piece) => (size += piece.length) > 0);
  return size / sampleBytes > BOMB_RATIO ? (size / sampleBytes) * source.size : 0;
}

export function tooLargeUnpacked(): InputError {
  return new InputError(
    `It is larger than ${formatBytes(LIMITS.unpackedBytes)} unpacked, which is the limit. Profile fewer steps.`,
  );
}

async function unpackHead(source: ByteSource): Promise<Head> {
  const pieces: Uint8Array[] = [];
  let size = 0;
  const end = await inflate(source, QUIET, (piece) => {
    pieces.push(piece);
    return (size += piece.length) <= HEAD_BYTES;
  });
  if (end === 'broken' && size === 0) {
    throw new InputError('It is a gzip file that is damaged or cut short, and nothing unpacks. Copy it again.');
  }
  return { bytes: concatBytes(pieces).subarray(0, HEAD_BYTES), complete: end !== 'stopped' };
}

async function unpack(source: ByteSource, isOneMessage: boolean, opening: Opening): Promise<ByteSource> {
  const limit = isOneMessage ? LIMITS.messageBytes : LIMITS.unpackedBytes;
  let withinLimit = source.size * GREATEST_RATIO <= limit;
  for (;;) {
    const context = opening.pass('Unpacking', source.size);
    let kept: PartsBuilder | null = new PartsBuilder();
    let size = 0;
    const end = await inflate(source, context, (piece, packedBytes) => {
      size += piece.length;
      if (size > limit) throw isOneMessage ? tooLarge() : tooLargeUnpacked();
      if (size > UNCHECKED_BYTES && !withinLimit) {
        const ratio = size / packedBytes;
        if (ratio > BOMB_RATIO && ratio * source.size > LIMITS.unpackedBytes) throw tooLargeUnpacked();
        // A file that expands like a real one costs memory in proportion to its own size, and is kept.
        if (ratio * source.size > limit || ratio > BOMB_RATIO) kept = null;
      }
      kept?.push(piece);
      return true;
    });
    withinLimit = true;
    if (!kept) continue;
    if (end === 'broken') {
      context.warn(`The gzip file is cut short or damaged. The ${formatBytes(size)} that unpacked are shown.`);
    }
    return kept.finish();
  }
}
