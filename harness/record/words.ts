const MOST_LISTED = 8;

/** Text from a plugin, on one line, short, and with its control characters escaped. A backslash stays one backslash. */
export const quote = (text: string, longest = 160): string =>
  JSON.stringify(text.length > longest ? `${text.slice(0, longest)}…` : text).replaceAll("\\\\", "\\");

export function list(items: string[], separator = ", "): string {
  const more = items.length - MOST_LISTED;
  return [...items.slice(0, MOST_LISTED), ...(more > 0 ? [`and ${more} more`] : [])].join(separator);
}

/** The distinct items that the baseline does not have. */
export function beyond(items: string[], baseline: string[]): string[] {
  const known = new Set(baseline);
  return [...new Set(items)].filter((item) => !known.has(item));
}

/** The first line of a failed turn's error, after a colon. */
export const causeOf = (turn?: { error?: string }): string =>
  turn?.error ? `: ${quote(turn.error.split("\n")[0] ?? "", 400)}` : "";
