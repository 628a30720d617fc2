/** The built-in table of signatures, as a binary OpList. It is a chunk of its own, fetched on first use. */
export async function loadBuiltInOps(): Promise<Uint8Array> {
  const { OP_TABLE } = await import('./gen/op-table.ts');
  const packed = new Blob([Uint8Array.from(atob(OP_TABLE), (character) => character.charCodeAt(0))]);
  return new Uint8Array(await new Response(packed.stream().pipeThrough(new DecompressionStream('gzip'))).arrayBuffer());
}
