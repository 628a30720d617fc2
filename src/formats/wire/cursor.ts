import { InputError } from '../../model/errors.ts';

export const WireType = { Varint: 0, Fixed64: 1, Bytes: 2, StartGroup: 3, EndGroup: 4, Fixed32: 5 } as const;

const TWO_32 = 2 ** 32;

/** The tag of a field, as `Cursor.uint` returns it. Switching on whole tags skips a field of the wrong wire type. */
export function tagOf(fieldNumber: number, wireType: number): number {
  return fieldNumber * 8 + wireType;
}

/** Reads protobuf wire format without allocating. */
export class Cursor {
  readonly bytes: Uint8Array;
  /** The offset of `bytes[0]` in the source. */
  readonly base: number;
  pos = 0;
  /**
   * The halves of the value last read by `int64`, for times and ids that a double cannot hold. Both are signed.
   * They start as doubles, or the first large value would change this class's shape and discard compiled code.
   */
  low = NaN;
  high = NaN;
  private readonly view: DataView;

  constructor(bytes: Uint8Array, base: number = 0) {
    this.bytes = bytes;
    this.base = base;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  }

  /** A tag, a length or any other varint that is usually short. */
  uint(): number {
    const first = this.bytes[this.pos];
    if (first < 0x80) {
      this.pos++;
      return first;
    }
    const second = this.bytes[this.pos + 1];
    if (second < 0x80) {
      this.pos += 2;
      return (first & 0x7f) | (second << 7);
    }
    this.readHalves();
    return (this.high >>> 0) * TWO_32 + (this.low >>> 0);
  }

  /** A signed varint, rounded beyond 2^53. Its exact value is left in `low` and `high`. */
  int64(): number {
    this.readHalves();
    return this.high * TWO_32 + (this.low >>> 0);
  }

  int32(): number {
    this.readHalves();
    return this.low;
  }

  /** The exact value last read by `int64`. */
  lastBigInt(): bigint {
    return (BigInt(this.high) << 32n) | BigInt(this.low >>> 0);
  }

  double(): number {
    return this.view.getFloat64(this.take(8), true);
  }

  /** Reads a length prefix, and returns where its payload ends, which must be within `limit`. */
  payloadEnd(limit: number): number {
    const length = this.uint();
    if (length > limit - this.pos) throw this.damaged();
    return this.pos + length;
  }

  /** Skips the value of the field whose tag was just read. */
  skip(tag: number, limit: number): void {
    // Groups are skipped by counting, not by recursion.
    for (let depth = 0, next = tag; ; next = this.uint()) {
      const wireType = next & 7;
      if (next < 8 || wireType > WireType.Fixed32) throw this.damaged();
      if (wireType === WireType.Bytes) this.pos = this.payloadEnd(limit);
      else if (wireType === WireType.Varint) while (this.bytes[this.pos++] >= 0x80);
      else if (wireType === WireType.Fixed64) this.pos += 8;
      else if (wireType === WireType.Fixed32) this.pos += 4;
      else depth += wireType === WireType.StartGroup ? 1 : -1;
      if (this.pos > limit || depth < 0) throw this.damaged();
      if (depth === 0) return;
    }
  }

  damaged(): InputError {
    return new InputError(`It is damaged near byte ${this.base + this.pos}. Copy it again, in binary mode.`);
  }

  private take(length: number): number {
    if (this.pos + length > this.bytes.length) throw this.damaged();
    return (this.pos += length) - length;
  }

  private readHalves(): void {
    const { bytes } = this;
    let pos = this.pos;
    let low = 0;
    let high = 0;
    let byte = 0x80;
    for (let shift = 0; shift < 28 && byte >= 0x80; shift += 7) low |= ((byte = bytes[pos++]) & 0x7f) << shift;
    if (byte >= 0x80) {
      low |= (byte = bytes[pos++]) << 28;
      high = (byte & 0x7f) >> 4;
      for (let shift = 3; shift < 32 && byte >= 0x80; shift += 7) high |= ((byte = bytes[pos++]) & 0x7f) << shift;
    }
    if (byte >= 0x80 || pos > bytes.length) throw this.damaged();
    this.pos = pos;
    this.low = low;
    this.high = high;
  }
}
