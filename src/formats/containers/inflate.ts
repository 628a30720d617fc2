import type { ByteSource } from '../../model/source.ts';
import type { ReadContext } from '../read-context.ts';

const READ_BYTES = 1 << 20;
/** Deflate expands by up to 1,032 times, so one write gives at most 33 MiB. */
const WRITE_BYTES = 32 << 10;
const MEMBER_SIGNATURE = [0x1f, 0x8b, 0x08];
/** A member ends with the size that it unpacks to, modulo 2^32. */
const SIZE_BYTES = 4;

type Ending = 'whole' | 'stopped' | 'broken';
type Taker = (piece: Uint8Array, packedBytes: number) => boolean;

/**
 * Hands each unpacked piece to `take`, with the packed bytes used so far, for as long as it returns true.
 * `cat` and `bgzip` write several members. A browser fails at the end of each, so the next gets a new stream.
 */
export async function inflate(source: ByteSource, context: ReadContext, take: Taker): Promise<Ending> {
  let reportedBytes = 0;
  for (let start = 0; ;) {
    let size = 0;
    const signatures: number[] = [];
    const ending = await inflateFrom(source, start, signatures, (piece, packedBytes) => {
      size += piece.length;
      context.advance(Math.max(packedBytes - reportedBytes, 0));
      reportedBytes = Math.max(packedBytes, reportedBytes);
      return take(piece, packedBytes);
    });
    const next = ending === 'broken' ? await memberAfter(source, signatures, size) : undefined;
    if (next === undefined) return ending;
    start = next;
  }
}

/** A signature also occurs by chance. A real one follows the size of the member before it. */
async function memberAfter(source: ByteSource, signatures: number[], size: number): Promise<number | undefined> {
  for (const offset of signatures) {
    const { buffer } = (await source.read(offset - SIZE_BYTES, offset)).slice();
    if (new DataView(buffer).getUint32(0, true) === size >>> 0) return offset;
  }
  return undefined;
}

/** Adds to `signatures` each place that it passes where another member may start. */
async function inflateFrom(source: ByteSource, start: number, signatures: number[], take: Taker): Promise<Ending> {
  const { readable, writable } = new DecompressionStream('gzip');
  const writer = writable.getWriter();
  const reader = readable.getReader();
  let offset = start;
  let readFailure: { error: unknown } | undefined;

  // A failure discards the output of its write, so no write runs on into another member.
  const feed = async (): Promise<void> => {
    // A member of bgzip is far smaller than a full read.
    for (let readBytes = WRITE_BYTES; offset < source.size; readBytes = READ_BYTES) {
      const chunk = await source.read(offset, offset + readBytes + MEMBER_SIGNATURE.length).catch((error: unknown) => {
        readFailure = { error };
        throw error;
      });
      for (let at = 0; at < Math.min(chunk.length, readBytes);) {
        if (offset > start + SIZE_BYTES && startsMember(chunk, at)) signatures.push(offset);
        const piece = chunk.slice(at, writeEnd(chunk, at, readBytes));
        at += piece.length;
        offset += piece.length;
        await writer.write(piece);
      }
    }
    // A write waits until earlier output is taken. Closing does not, and a cut stream's error would discard it.
    await writer.write(new Uint8Array(0));
    await writer.close();
  };
  feed().catch((error: unknown) => writer.abort(error).catch(() => {}));

  try {
    for (;;) {
      const next = await reader.read().catch(() => null);
      if (readFailure) throw readFailure.error;
      if (next === null) return 'broken';
      if (next.done) return 'whole';
      if (!take(next.value, offset)) return 'stopped';
    }
  } finally {
    reader.cancel().catch(() => {});
  }
}

function startsMember(bytes: Uint8Array, at: number): boolean {
  return MEMBER_SIGNATURE.every((byte, index) => bytes[at + index] === byte);
}

function writeEnd(chunk: Uint8Array, start: number, limit: number): number {
  const part = chunk.subarray(0, Math.min(start + WRITE_BYTES, limit));
  let at = start;
  do at = part.indexOf(MEMBER_SIGNATURE[0], at + 1);
  while (at >= 0 && !startsMember(chunk, at));
  return at < 0 ? part.length : at;
}
