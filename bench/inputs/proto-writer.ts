/**
 * Writes protobuf straight into one buffer. The library builds an object for each message and a `bigint` for each
 * number, which for ten million events would take longer than the whole benchmark.
 */
export class ProtoWriter {
  private buffer = Buffer.allocUnsafe(1 << 16);
  private length = 0;

  /** As proto3 does, it leaves out a zero. */
  number(field: number, value: number | bigint): this {
    return value === 0 ? this : this.varint(field << 3).varint(value);
  }

  text(field: number, text: string): this {
    return this.message(field, () => {
      this.reserve(3 * text.length);
      this.length += this.buffer.write(text, this.length);
    });
  }

  /** Opens a message whose bytes the caller adds by other means. */
  header(field: number, byteLength: number): this {
    return this.varint((field << 3) | 2).varint(byteLength);
  }

  message(field: number, write: () => unknown): this {
    this.header(field, 0);
    const start = this.length;
    write();
    const size = this.length - start;
    let extraBytes = 0;
    for (let rest = size >>> 7; rest > 0; rest >>>= 7) extraBytes++;
    if (extraBytes > 0) {
      this.reserve(extraBytes);
      this.buffer.copyWithin(start + extraBytes, start, this.length);
    }
    this.length = start - 1;
    this.varint(size);
    this.length += size;
    return this;
  }

  /** A TensorShapeProto. */
  shape(field: number, dims: number[]): this {
    return this.message(field, () => dims.forEach((size) => this.message(2, () => this.number(1, size))));
  }

  /** Hands over what was written, and starts again. */
  take(): Uint8Array {
    const bytes = Buffer.from(this.buffer.subarray(0, this.length));
    this.length = 0;
    return bytes;
  }

  private varint(value: number | bigint): this {
    this.reserve(10);
    const { buffer } = this;
    let rest = value;
    if (typeof rest === 'bigint' || rest < 0) {
      let wide = BigInt.asUintN(64, BigInt(rest));
      for (; wide > Number.MAX_SAFE_INTEGER; wide >>= 7n) buffer[this.length++] = Number(wide & 0x7fn) | 0x80;
      rest = Number(wide);
    }
    for (; rest > 0x7f; rest = Math.floor(rest / 128)) buffer[this.length++] = (rest & 0x7f) | 0x80;
    buffer[this.length++] = rest;
    return this;
  }

  private reserve(bytes: number): void {
    if (this.length + bytes > this.buffer.length) this.buffer = Buffer.concat([this.buffer], 2 * (this.length + bytes));
  }
}
