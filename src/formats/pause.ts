const SLICE_MS = 30;

/** Long work awaits the result often. Now and then it lets other messages in, such as a request to cancel. */
export function pauser(): () => Promise<void> | undefined {
  let resumedAtMs = performance.now();
  return () => {
    if (performance.now() - resumedAtMs < SLICE_MS) return undefined;
    return new Promise<void>((resolve) => setTimeout(resolve)).then(() => {
      resumedAtMs = performance.now();
    });
  };
}
