import { NEIGHBOUR } from "../hosts/neighbour.js";
import { compareSteady, type Effect } from "./compare.js";
import { resembles, steady } from "./effects.js";
import type { Visit } from "./seen.js";
import { list, quote } from "./words.js";

const LOSSES = {
  text: "its text is lost:",
  tool: "its tools are lost:",
  header: "its headers are lost:",
  call: "calls of these tools fail:",
};

/** What works in each of the turns with the plugin alone, and not in this one beside a second plugin. */
export function lossesBeside(beside: Visit, [alone, again = alone]: [Visit, Visit?]): string[] {
  if (alone.failure || again.failure) return [];
  if (beside.failure) return [beside.failure];
  const kept = comparable(beside);
  const lost = compareSteady([comparable(alone), comparable(again)], kept)
    .flatMap(({ before }) => before ?? [])
    .filter(({ kind, value }) => kind !== "text" || !kept.some((it) => it.kind === kind && resembles(value, it.value)));
  return Object.entries(LOSSES).flatMap(([kind, what]) => {
    const items = new Set(lost.flatMap((effect) => (effect.kind === kind ? quote(effect.name || effect.value) : [])));
    return items.size > 0 ? `${what} ${list([...items])}` : [];
  });
}

/** What the second plugin added, and the turn lacks. */
export function neighboursLosses({ failure, effects }: Visit): string[] {
  if (failure) return [];
  const hasText = (text: string) => effects.some(({ kind, value }) => kind === "text" && value.includes(text));
  const shell = effects.find(({ kind, name }) => kind === "call" && name === "shell")?.value;
  const kept = {
    "system text": hasText(NEIGHBOUR.system),
    "addition to the prompt": hasText(NEIGHBOUR.part),
    message: hasText(NEIGHBOUR.message),
    header: effects.some(({ kind, name }) => kind === "header" && name === NEIGHBOUR.header),
    // A guard may refuse the command, and a filter may hide its output. The project's own path shows that neither did.
    "shell variable": !shell?.includes("PWD=") || shell.includes(NEIGHBOUR.variable),
    "change to a command": !shell?.includes("PWD=") || shell.includes(NEIGHBOUR.edit),
  };
  return Object.entries(kept).flatMap(([what, isKept]) => (isKept ? [] : what));
}

const comparable = ({ mark, effects }: Visit): Effect[] =>
  effects.map(({ kind, name, value }) => ({
    kind,
    name,
    value: kind === "text" ? steady(value.replaceAll(mark, "<project>").replace(/\bcase-\w{6}/g, "<case>")) : "",
  }));
