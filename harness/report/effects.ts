// A plugin's effects, and the changes in them, in plain words.
import { groupBy } from "../ledger/cells.js";
import type { PluginEffect, ReleaseChange } from "../ledger/profile.js";
import { clip } from "./text.js";

const MOST_NAMES = 12;
const LONGEST_QUOTE = 60;

export const quoteText = (text: string, longest = LONGEST_QUOTE): string => JSON.stringify(clip(text, longest));

/** Such as `the tool ticket`, or `the text in a compaction`. */
export function nameEffect({ kind, name }: { kind: string; name: string }): string {
  if (kind === "text") return `the text in ${name}`;
  if (kind === "guard") return `the guard on ${quoteText(name)}`;
  if (kind === "command") return `the command /${name}`;
  return kind === "setting" && name.startsWith("the ") ? name : `the ${kind} ${name}`;
}

/** A label and a line for each kind of effect that the plugin has. */
export function describeEffects(effects: PluginEffect[]): [label: string, text: string][] {
  const all = (kind: PluginEffect["kind"], value?: string) =>
    effects.filter((effect) => effect.kind === kind && effect.value === (value ?? effect.value));
  const names = (kind: PluginEffect["kind"]) => all(kind).map(({ name }) => name);
  const describeTool = ({ name, value }: PluginEffect) => {
    const own = all("argument").filter(({ partOf }) => partOf === `tool ${name}`);
    const given = own.map((each) => each.name.slice(name.length + 1) + (each.value.startsWith("optional") ? "?" : ""));
    return value ? `${name} (${value})` : `${name}(${given.join(", ")})`;
  };
  const texts = [
    ...groupBy(
      all("text").filter(({ partOf, value }) => !partOf && value),
      ({ name }) => name,
    ),
  ];
  const rows: Record<string, string[]> = {
    tools: all("tool").map(describeTool),
    commands: all("command").map(({ name, value }) => `/${name}${value && ` (${value})`}`),
    agents: all("agent").map(({ name, value }) => `${name} (${value})`),
    text: texts.map(([place, lines]) => {
      // A line that is only a tag tells a reader nothing.
      const { shown, value } = lines.find((line) => line.value.includes(" ")) ?? lines[0];
      return `${quoteText(shown ?? value)}${moreLines(lines.length - 1)} in ${place}`;
    }),
    sends: all("text", "").map(({ name }) => name),
    settings: all("setting").map(({ name, value }) => (value ? `${name} = ${clip(value, LONGEST_QUOTE)}` : name)),
    blocks: all("guard", "blocked").map(({ name }) => quoteText(name)),
    rewrites: all("guard", "rewritten").map(({ name }) => quoteText(name)),
    sets: names("variable"),
    writes: names("file"),
    contacts: names("service"),
    runs: names("program"),
    cost: all("cost").flatMap(({ name, value }) => (Number(value) ? `about ${value} ${name}` : [])),
    needs: [...new Set(effects.flatMap(({ madeUp = [] }) => madeUp))].map(
      (name) => `${name} for some of this (made up)`,
    ),
  };
  return Object.entries(rows).flatMap(([label, items]) => {
    const more = items.length > MOST_NAMES ? [`and ${items.length - MOST_NAMES} more`] : [];
    return items.length > 0 ? [[label, [...items.slice(0, MOST_NAMES), ...more].join(", ")] as [string, string]] : [];
  });
}

export const moreLines = (count: number): string =>
  count > 0 ? ` and ${count} more ${count > 1 ? "lines" : "line"}` : "";

export function describeChange({ kind, name, change, before, after }: ReleaseChange): string {
  if (kind === "cost") return `about ${before} → ${after} ${name}`;
  const subject = nameEffect({ kind, name });
  if (change === "changed") return `${subject} changes: ${before || "plain"} → ${after || "plain"}`;
  const value = before ?? after;
  if (kind === "guard") return `the call ${quoteText(name)} is ${change === "added" ? "now" : "no longer"} ${value}`;
  if (change === "removed" && kind === "argument") return `${subject} is gone`;
  return `${subject} is ${change === "added" ? "new" : "gone"}${value ? `: ${value}` : ""}`;
}
