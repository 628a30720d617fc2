import { InputError } from './errors.ts';

/** Bytes that are read in pieces, since a file can be larger than any one buffer. */
export interface ByteSource {
  readonly size: number;
  /** Stops at the end of the source. The result may be shared: do not write to it. */
  read(start: number, end: number): Promise<Uint8Array>;
}

/** Byte offsets in a source, `end` excluded. */
export interface Span {
  start: number;
  end: number;
}

export interface InputFile {
  /** With its folders, joined by `/`, when it came inside one. Shown to the user; never decides a file's type. */
  name: string;
  source: ByteSource;
}

export function blobSource(blob: Blob): ByteSource {
  const read = (start: number, end: number): Promise<Uint8Array> =>
    blob
      .slice(start, end)
      .arrayBuffer()
      .then(
        (buffer) => new Uint8Array(buffer),
        // A browser refuses to read a file that has changed since it was picked.
        () =>
          Promise.reject(
            new InputError('It changed or went away while it was being read. Open it again, or open a copy.'),
          ),
      );
  return { size: blob.size, read };
}

export function memorySource(bytes: Uint8Array): ByteSource {
  // A plain view: Node's Buffer is a subclass, and two array types would slow every scanner.
  const plain = new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength);
  return { size: plain.length, read: (start, end) => Promise.resolve(plain.subarray(start, end)) };
}

export function wholeSpan(source: ByteSource): Span {
  return { start: 0, end: source.size };
}
