const TAB = 0x09;
const CARRIAGE_RETURN = 0x0d;
const SPACE = 0x20;

/** No control characters but white space. One byte cannot tell: a newline is also the tag of field 1. */
export function looksLikeText(bytes: Uint8Array): boolean {
  for (let at = 0; at < bytes.length; at++) {
    if (bytes[at] < SPACE && (bytes[at] < TAB || bytes[at] > CARRIAGE_RETURN)) return false;
  }
  return true;
}
