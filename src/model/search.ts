/**
 * The one meaning of the search box: text is found anywhere, whatever its case; `*` stands for any run of
 * characters; `/…/` is a regular expression. Returns `null` for an empty search.
 */
export function searchMatcher(search: string): ((text: string) => boolean) | null {
  const trimmed = search.trim();
  if (trimmed === '') return null;
  const pattern = parsePattern(trimmed);
  if (pattern) return (text) => pattern.test(text);
  const pieces = trimmed.toLowerCase().split('*');
  return (text) => {
    const lowered = text.toLowerCase();
    let from = 0;
    for (const piece of pieces) {
      const at = lowered.indexOf(piece, from);
      if (at < 0) return false;
      from = at + piece.length;
    }
    return true;
  };
}

function parsePattern(search: string): RegExp | null {
  if (search.length < 3 || !search.startsWith('/') || !search.endsWith('/')) return null;
  try {
    return new RegExp(search.slice(1, -1), 'i');
  } catch {
    // Half-typed patterns are searched as plain text.
    return null;
  }
}
