/** A fault in what the user gave us. Its message is shown as it is, so it names the cause and the remedy. */
export class InputError extends Error {
  override name = 'InputError';
}

/** Thrown through a reader when the user gives up waiting. */
export class CancelledError extends Error {
  override name = 'CancelledError';
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
