import { blobSource, memorySource, type ByteSource } from '../../model/source.ts';
import { concatBytes } from '../wire/spans.ts';

/** Up to this size the result is one array, which reads without a copy. */
const IN_MEMORY_BYTES = 64 << 20;
const BLOB_BYTES = 16 << 20;

/** Collects bytes into a source. A large one is made of Blobs, which a browser can move to disk. */
export class PartsBuilder {
  private readonly blobs: Blob[] = [];
  private pieces: Uint8Array[] = [];
  private pendingBytes = 0;

  push(piece: Uint8Array): void {
    this.pieces.push(piece);
    this.pendingBytes += piece.length;
    if (this.pendingBytes > (this.blobs.length === 0 ? IN_MEMORY_BYTES : BLOB_BYTES)) this.flush();
  }

  finish(): ByteSource {
    if (this.blobs.length === 0) return memorySource(concatBytes(this.pieces));
    this.flush();
    return blobSource(new Blob(this.blobs));
  }

  private flush(): void {
    this.blobs.push(new Blob([concatBytes(this.pieces)]));
    this.pieces = [];
    this.pendingBytes = 0;
  }
}
