import { givenLines } from "../added-text.js";
import { defineWarning } from "../define.js";
import conversation from "../scenarios/conversation.js";
import { list, quote } from "../words.js";

/** Only a name with an underscore is sure to be no ordinary word. */
const MENTIONS = [
  /\b([a-z]+_\w+)[`'"*]* tool\b/g,
  /\btool [`'"*]*([a-z]+_\w+)/g,
  /\b(?:[Cc]all|[Ii]nvoke|[Uu]se|then) `([a-z]+_\w+)[`(]/g,
];

export default defineWarning((comparison) => {
  const { plugin, baseline } = comparison;
  const first = plugin.ifPlayed(conversation)?.first;
  const usual = baseline.ifPlayed(conversation)?.first;
  const offered = new Set(
    plugin.requests.flatMap(({ tools }) => tools.map((tool) => JSON.stringify([tool.name, tool.schema]))),
  );
  const known = [...offered, ...plugin.trace.registered.map(({ name }) => name), usual?.text].join();
  const names = findUnknownTools(givenLines(comparison, first, usual), known).map((name) => quote(name));
  return names.length > 0 ? [`The plugin's text tells the model of tools that it is not offered: ${list(names)}.`] : [];
});

/** `known` is a text with the name of every tool and field. */
export function findUnknownTools(lines: string[], known: string): string[] {
  const text = lines.filter((line) => /\b(tools?|call|invoke)\b/i.test(line)).join("\n");
  const names = MENTIONS.flatMap((mention) => [...text.matchAll(mention)].map(([, name = ""]) => name));
  return [...new Set(names)].filter((name) => !known.includes(name));
}
