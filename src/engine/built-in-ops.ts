export function loadBuiltInOps(): Promise<Uint8Array> {
  return Promise.resolve(new Uint8Array(0));
}
