import type { PluginEffect } from "../../ledger/profile.js";
import { linesOf, steady } from "../../record/effects.js";

/** One effect for each line. */
export const textEffects = (
  name: string,
  text: string,
  origin: Pick<PluginEffect, "seenIn" | "partOf">,
): PluginEffect[] =>
  linesOf(text).map((shown) => {
    const value = steady(shown);
    return { kind: "text", name, value, ...(shown !== value && { shown }), ...origin };
  });

/** Hosts join a plugin's text to their own in different ways, so a line of the host's is also cut from either end. */
export function ownLines(text: string, usual: string): string[] {
  const hosts = new Set(linesOf(usual).map(steady));
  const tags = new Set([...usual.matchAll(/^\s*(<\w+>).*<\/\w+>$/gm)].map(([, tag]) => tag));
  const long = linesOf(usual).filter(({ length }) => length > 8);
  // The host lists a plugin's skills as it lists any other, each fact in a tag.
  const isHosts = (line: string) => !line || hosts.has(steady(line)) || tags.has(/^<\w+>/.exec(line)?.[0]);
  const cut = (line: string): string => {
    const joined = long.find((each) => line.startsWith(each) || line.endsWith(each));
    return joined ? line.replace(joined, "").trim() : line;
  };
  return linesOf(text)
    .filter((line) => !isHosts(line))
    .map(cut)
    .filter((line) => !isHosts(line));
}
