const GIB = 2 ** 30;

/** Set above what users really bring. Past one, a file is refused with a message that names it. */
export const LIMITS = {
  messageBytes: 2 * GIB,
  unpackedBytes: 8 * GIB,
  events: 50_000_000,
  nodes: 2_000_000,
  nestingDepth: 100,
} as const;

/** Past this many events, reading the file again would keep the views waiting, so the page does it only on request. */
export const REREAD_EVENTS = 200_000;
