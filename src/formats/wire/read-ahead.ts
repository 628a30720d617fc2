import type { ByteSource } from '../../model/source.ts';

const BLOCK_BYTES = 1 << 20;

/** Serves small reads that move forward from one block: a file of 5,000 lanes must not cost 5,000 trips to disk. */
export function readAhead(source: ByteSource): ByteSource {
  let block: Uint8Array = new Uint8Array(0);
  let blockStart = 0;
  return {
    ...source,
    async read(start, end) {
      if (end - start >= BLOCK_BYTES / 2) return source.read(start, end);
      if (start < blockStart || end > blockStart + block.length) {
        block = await source.read(start, start + BLOCK_BYTES);
        blockStart = start;
      }
      return block.subarray(start - blockStart, end - blockStart);
    },
  };
}
