// The check "same on both lines": what a plugin does on 1.x is what it should do on 2.x.
import { PART_PORTS, portOfEvent, portOfHook } from "../../hosts/porting.js";
import { groupBy } from "../../ledger/cells.js";
import type { PluginEffect } from "../../ledger/profile.js";
import { caseText } from "../../record/case-text.js";
import type { Check, Finding } from "../../record/check.js";
import { list } from "../../record/words.js";
import { moreLines, nameEffect, quoteText } from "../../report/effects.js";
import { bodyOfEffect } from "./cases.js";
import { compareProfiles, type Difference, fromDifference, type Plays, shownOf } from "./differences.js";
import { CODE_MODE, DELEGATED, TEXT_PLACES, TO_DOS } from "./places.js";

export const SAME_ON_BOTH_LINES: Omit<Check, "order" | "needs"> = {
  name: "same on both lines",
  why: "Users who upgrade to 2.x lose a feature or a guard, and nothing tells them.",
  expected: "the plugin to do on 2.x what it does on 1.x",
  remedy: "Add what is missing to `setup`, which is all that OpenCode 2.x calls.",
  mayBeDeliberate: true,
};

/** Kinds whose names are the plugin's own business, so that another name may do the same job. */
const REPLACEABLE = ["file", "program", "service"];

export const findLineDifferences = (v1: Plays, v2: Plays): Difference[] =>
  compareProfiles(v1, v2).filter((each) => each.kind !== "cost" && !isMoved(each, v1, v2));

/** `keepsState` says that the plugin uses the storage of 2.x, which takes the place of files. */
export function judgeLines(v1: Plays, v2: Plays, keepsState = false): Finding[] {
  const all = findLineDifferences(v1, v2);
  const gained = (kind: string) => all.some((each) => each.kind === kind && each.change === "added");
  const isLost = ({ kind, name, change, before }: Difference): boolean => {
    if (change !== "removed") return false;
    // To-do lists and sign-in work so differently on 2.x that a port may have no way to do the same.
    if (before?.seenIn === TO_DOS || name.startsWith("the sign-in ")) return false;
    if (kind === "text") return name !== TEXT_PLACES.toast && !name.startsWith("the description");
    if (kind === "file" && keepsState) return false;
    return !(REPLACEABLE.includes(kind) && gained(kind)) && !name.startsWith("no tool ");
  };
  const isIndirect = ({ change, after }: Difference) => change === "changed" && after?.value === CODE_MODE;
  const groups = groupBy(all, (each) => (isIndirect(each) ? CODE_MODE : `${each.kind} ${each.name}`));
  return [...groups.values()].map((same): Finding => {
    const [first] = same;
    if (isIndirect(first)) {
      const names = list(same.map(({ name }) => name));
      return {
        observed: `the model is offered ${names} directly on 1.x, and only through code mode on 2.x`,
        remedy: "If you did not intend that, add each tool with `options: { codemode: false }`.",
        mayBeMeant: true,
      };
    }
    // Where 2.x has lines of its own in the same place, the text is only worded differently.
    if (!same.every(isLost)) return { observed: tell(same), remedy: adviseOn(first), mayBeMeant: true };
    const effect = first.before as PluginEffect;
    const body = bodyOfEffect(effect);
    const example = body && caseText(`${nameEffect(effect)} is there`, body);
    return { observed: `${tell(same)}. On 2.x, use ${findPort(effect, v1[0])}`, example };
  });
}

function adviseOn({ name, before }: Difference): string {
  if (name === TEXT_PLACES.toast) return "On 2.x only a plugin's TUI part can show a toast.";
  if (before?.value === DELEGATED)
    return "A command of 2.x has no `subtask`. Have its prompt ask the model to hand the work to that subagent.";
  return "If you did not intend that, make the two agree.";
}

/** No probe may have set such a hook off. One that `findings` name already is left out. */
export const warnOfUnported = (hooks: string[], findings: Finding[]): Finding[] =>
  hooks
    .filter((hook) => !findings.some(({ observed }) => observed.includes(portOfHook(hook))))
    .map((hook) => ({
      observed: `the plugin has the hook ${quoteText(hook)} on 1.x, and nothing in its place on 2.x`,
      remedy: `assay saw no difference from it, but tries only a few calls. If users need it, use ${portOfHook(hook)}.`,
      mayBeMeant: true,
    }));

/** Whether the other line has the same text, broken into other lines or as a part of every turn. */
function isMoved({ kind, name, before, after }: Difference, [v1]: Plays, [v2]: Plays): boolean {
  const isIn = ({ effects }: Plays[0], line?: PluginEffect) => {
    const places = [name, ...(line?.partOf || name === TEXT_PLACES.compaction ? [] : [TEXT_PLACES.turn])];
    const lines = effects.filter((each) => each.kind === "text" && places.includes(each.name));
    const text = lines.map(({ value }) => value.replace(/\s/g, "")).join("");
    return !line || (line.value !== "" && text.includes(line.value.replace(/\s/g, "")));
  };
  return kind === "text" && isIn(v2, before) && isIn(v1, after);
}

function tell([first, ...more]: [Difference, ...Difference[]]): string {
  const { kind, name, change, before, after } = first;
  const subject = nameEffect(first);
  const shown = (effect?: PluginEffect) =>
    kind === "text"
      ? quoteText(shownOf(effect), 100)
      : shownOf(effect) || (kind === "command" ? "run in the user's session" : "offered directly");
  if (change === "changed" && kind === "text") {
    const [one, other] = fromDifference(shownOf(before), shownOf(after));
    return `${subject} has ${quoteText(one, 100)} on 1.x, and ${quoteText(other, 100)} on 2.x`;
  }
  if (change === "changed") return `${subject} is ${shown(before)} on 1.x, and ${shown(after)} on 2.x`;
  const [has, lacks] = change === "removed" ? ["1.x", "2.x"] : ["2.x", "1.x"];
  const effect = before ?? after;
  if (kind === "guard") return `the call ${quoteText(name)} is ${effect?.value} on ${has}, and not on ${lacks}`;
  if (kind === "text" && effect?.value)
    return `${name} has ${shown(effect)}${moreLines(more.length)} on ${has}, and not on ${lacks}`;
  const did = {
    text: `sends ${name}`,
    variable: `sets ${subject}`,
    file: `writes ${subject}`,
    program: `runs ${subject}`,
    service: `contacts ${subject}`,
  };
  return `the plugin ${did[kind as keyof typeof did] ?? `has ${subject}`} on ${has}, and not on ${lacks}`;
}

function findPort({ kind, name, value, partOf }: PluginEffect, { porting }: Plays[0]): string {
  const whole = partOf?.split(" ")[0] ?? kind;
  if (whole === "tool" || whole === "command" || whole === "agent") return PART_PORTS[whole];
  if (kind === "guard") return portOfHook("tool.execute.before");
  if (kind === "variable") return portOfHook("shell.env");
  if (kind === "setting")
    return portOfHook(value ? "chat.params" : name.startsWith("the header ") ? "chat.headers" : "config");
  if (name.startsWith("the result of ")) return portOfHook("tool.execute.after");
  if (name === TEXT_PLACES.compaction) return portOfHook("experimental.session.compacting");
  const events = porting.flatMap(({ used }) => /^event (.*)/.exec(used)?.[1] ?? []);
  const renamed = events
    .filter((type) => portOfEvent(type) !== type)
    .map((type) => `for ${type}, ${portOfEvent(type)}`);
  if (name === TEXT_PLACES.compacted)
    return `${portOfHook("experimental.chat.system.transform")}; session.compacted is ${portOfEvent("session.compacted")}`;
  if (kind === "text" && name !== TEXT_PLACES.prompt) return portOfHook("experimental.chat.system.transform");
  if (renamed.length > 0) return `the events that 2.x sends: ${renamed.join("; ")}`;
  return "the counterpart of the hook or the tool that does it";
}
