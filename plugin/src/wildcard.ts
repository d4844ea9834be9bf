// OpenCode's permission patterns: `*` is any text, `?` one character, and a trailing ` *` is optional.

export function matches(pattern: string, text: string): boolean {
  return spellings(pattern).some((spelling) => matchesExactly(spelling, text));
}

/** Patterns that between them match exactly the texts that both of the given ones match. */
export function intersect(one: string, other: string): string[] {
  const found = new Set(spellings(one).flatMap((a) => spellings(other).flatMap((b) => meet(a, b, new Map()))));
  // `x` and `x *` together are the host's `x *`. Without `x`, a second star keeps the tail from being optional.
  return [...found]
    .filter((pattern) => pattern.endsWith(" *") || !found.has(`${pattern} *`))
    .map((pattern) => (pattern.endsWith(" *") && !found.has(pattern.slice(0, -2)) ? `${pattern}*` : pattern));
}

function spellings(pattern: string): string[] {
  return pattern.endsWith(" *") ? [pattern.slice(0, -2), pattern] : [pattern];
}

// Only the latest star is ever retried, so a long command costs no more than its length times the pattern's.
function matchesExactly(pattern: string, text: string): boolean {
  let [inPattern, inText, star, retry] = [0, 0, -1, 0];
  while (inText < text.length) {
    const wanted = pattern[inPattern];
    if (wanted === "*") [star, retry] = [inPattern++, inText];
    else if (wanted === "?" || wanted === text[inText]) [inPattern, inText] = [inPattern + 1, inText + 1];
    else if (star === -1) return false;
    else [inPattern, inText] = [star + 1, ++retry];
  }
  return /^\**$/.test(pattern.slice(inPattern));
}

function meet(a: string, b: string, known: Map<string, string[]>): string[] {
  const key = `${a.length} ${b.length}`;
  const found = known.get(key) ?? [...new Set(meetFirst(a, b, (restA, restB) => meet(restA, restB, known)))];
  known.set(key, found);
  return found;
}

function meetFirst(a: string, b: string, rest: (a: string, b: string) => string[]): string[] {
  if (a === "*") return [b];
  if (b === "*") return [a];
  const [x = "", y = "", restA, restB] = [a[0], b[0], a.slice(1), b.slice(1)];
  const behind = (first: string, tails: string[]) => tails.map((tail) => `${first}${tail}`.replace(/^\*\*/, "*"));
  if (x === "*" && y === "*") return behind("*", [...rest(restA, b), ...rest(a, restB)]);
  if (x === "*") return [...rest(restA, b), ...(y === "" ? [] : behind(y, rest(a, restB)))];
  if (y === "*") return [...rest(a, restB), ...(x === "" ? [] : behind(x, rest(restA, b)))];
  if (x === "" || y === "") return x === y ? [""] : [];
  return x === y || x === "?" || y === "?" ? behind(x === "?" ? y : x, rest(restA, restB)) : [];
}
