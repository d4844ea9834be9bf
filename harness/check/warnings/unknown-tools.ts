import { defineWarning } from "../../record/check.js";
import { ownText } from "../../record/effects.js";
import { firstRequestOf, textOf } from "../../record/recording.js";
import { FIRST_PROMPT } from "../../record/user.js";
import { list, quote } from "../../record/words.js";

/** A name with no underscore may be an ordinary word or a program, unless the model is told to call it. */
const MENTIONS = [
  /\b([a-z]+_\w+)[`'"*]* tool\b/g,
  /\b[Cc]all the `([a-z]\w+)` tool\b/g,
  /\btool [`'"*]*([a-z]+_\w+)/g,
  /\b(?:[Cc]all|[Ii]nvoke|[Uu]se|then) `([a-z]+_\w+)[`(]/g,
];

export default defineWarning(({ plugin, baseline }) => {
  const [first, usual] = [firstRequestOf(plugin), firstRequestOf(baseline)];
  const offered = [...new Set(plugin.main.requests.map(({ tools }) => tools))].flat();
  const registered = plugin.main.trace.registered.map(({ name }) => name);
  const known = [
    ...offered.map(({ name, schema }) => JSON.stringify([name, schema])),
    ...registered,
    usual && textOf(usual),
  ];
  const lines = ownText(first, usual, FIRST_PROMPT).map(({ shown }) => shown);
  const names = findUnknownTools(lines, known.join()).map((name) => quote(name));
  return names.length > 0 ? [`The plugin's text tells the model of tools that it is not offered: ${list(names)}.`] : [];
});

/** `known` is a text with the name of every tool and field. */
export function findUnknownTools(lines: string[], known: string): string[] {
  const text = lines.filter((line) => /\b(tools?|call|invoke)\b/i.test(line)).join("\n");
  const names = MENTIONS.flatMap((mention) => [...text.matchAll(mention)].map(([, name = ""]) => name));
  return [...new Set(names)].filter((name) => !new RegExp(`(?<![a-z])${name}(?![a-z])`).test(known));
}
