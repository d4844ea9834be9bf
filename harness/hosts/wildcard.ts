/**
 * Matches as the hosts do: `*` is any run of characters, slashes and spaces included, `?` is one character, a
 * trailing ` *` is optional, and a backslash is a slash.
 */
export function matches(pattern: string, text: string): boolean {
  const wanted = pattern.replaceAll("\\", "/");
  const given = text.replaceAll("\\", "/");
  return matchesWhole(wanted, given) || (wanted.endsWith(" *") && matchesWhole(wanted.slice(0, -2), given));
}

/** A text that the pattern matches, with `filler` for each `*` and the filler's first character for each `?`. */
export const instantiate = (pattern: string, filler: string): string =>
  pattern.replace(/\*+|\?/g, (wildcard) => (wildcard === "?" ? filler.charAt(0) : filler));

// Only the latest star is ever revisited. A regular expression revisits them all, and a pattern can make that hang.
function matchesWhole(pattern: string, text: string): boolean {
  let next = 0;
  let star = -1;
  let resume = 0;
  for (let at = 0; at < text.length; ) {
    if (pattern[next] === "*") {
      star = next++;
      resume = at;
    } else if (pattern[next] === "?" || pattern[next] === text[at]) {
      next += 1;
      at += 1;
    } else if (star >= 0) {
      next = star + 1;
      at = ++resume;
    } else return false;
  }
  while (pattern[next] === "*") next += 1;
  return next === pattern.length;
}
