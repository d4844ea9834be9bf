// What a plugin does to a project, as facts that can be looked for again once other plugins are there.

/** What was seen in one project. */
export interface Seen {
  /** Such as `tool "search"`. */
  names: string[];
  /** The tools that plugins registered, which may replace the host's own. */
  ownTools: string[];
  /** Such as `the request's temperature`, with its value. */
  settings: Record<string, string>;
  /** All the text of the first request. */
  text: string;
}

export interface Effect {
  names: string[];
  settings: Record<string, string>;
  lines: string[];
}

/** A case that has reduced its own failure records the names of those plugins as this figure. */
export const FEWEST_FIGURE = "fewest plugins";
const SHORTEST_LINE = 8;

/** The names that a plugin brings, or takes over from the host. */
export const claimsOf = ({ names, ownTools }: Seen, baseline: Seen): string[] =>
  names.filter((name) => ownTools.includes(name) || !baseline.names.includes(name));

/** What the plugin changed in both of two projects. What it did in only one, or differently, cannot be expected again. */
export function effectOf([first, second]: [Seen, Seen], baseline: Seen): Effect {
  const lines = first.text.split("\n").map((line) => line.trim());
  const settings = Object.entries(first.settings).filter(
    ([key, value]) => second.settings[key] === value && baseline.settings[key] !== value,
  );
  return {
    names: first.names.filter((name) => second.names.includes(name) && !baseline.names.includes(name)),
    settings: Object.fromEntries(settings),
    lines: [...new Set(lines)].filter(
      (line) => line.length >= SHORTEST_LINE && second.text.includes(line) && !baseline.text.includes(line),
    ),
  };
}

/** What is missing of an effect. Another plugin may extend a text or reword a part of it, and undoes nothing by that. */
export function undoneIn(seen: Seen, { names, settings, lines }: Effect): string[] {
  const lost = lines.filter((line) => !seen.text.includes(line));
  return [
    ...names.filter((name) => !seen.names.includes(name)).map((name) => `the ${name} is gone`),
    ...Object.entries(settings)
      .filter(([key, value]) => seen.settings[key] !== value)
      .map(([key, value]) => `${key} is ${seen.settings[key] ?? "not set"}, not ${value}`),
    ...(lost.length > lines.length / 2 ? [`the model is not sent ${JSON.stringify(lost[0])}`] : []),
  ];
}
