/** Stored links hold hashes, so neither of these can change. */
const PIECE_BYTES = 1 << 20;
const HASH_BYTES = 16;

const pending = new WeakMap<Blob, Promise<string>>();
const known = new WeakMap<Blob, string>();

async function sha256(bytes: Uint8Array<ArrayBuffer>): Promise<Uint8Array> {
  if (isSecureContext) return new Uint8Array(await crypto.subtle.digest('SHA-256', bytes));
  // Plain HTTP has no crypto.subtle.
  return (await import('@noble/hashes/sha2.js')).sha256(bytes);
}

async function hashPieces(blob: Blob): Promise<string> {
  const digests = new Uint8Array(32 * Math.ceil(blob.size / PIECE_BYTES));
  for (let piece = 0; piece * PIECE_BYTES < blob.size; piece++) {
    const bytes = await blob.slice(piece * PIECE_BYTES, (piece + 1) * PIECE_BYTES).arrayBuffer();
    digests.set(await sha256(new Uint8Array(bytes)), 32 * piece);
  }
  const hash = Array.from((await sha256(digests)).subarray(0, HASH_BYTES), (byte) =>
    byte.toString(16).padStart(2, '0'),
  ).join('');
  known.set(blob, hash);
  return hash;
}

/** The SHA-256 of the SHA-256s of a file's pieces: the platform's digest cannot stream. */
export function contentHash(blob: Blob): Promise<string> {
  if (!pending.has(blob)) pending.set(blob, hashPieces(blob));
  return pending.get(blob)!;
}

export function knownHash(blob: Blob): string | undefined {
  return known.get(blob);
}

/** For a file whose hash was stored beside it. */
export function rememberHash(blob: Blob, hash: string): void {
  known.set(blob, hash);
  pending.set(blob, Promise.resolve(hash));
}
