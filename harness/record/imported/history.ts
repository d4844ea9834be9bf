// From an exported session to a history.

import { posix } from "node:path";
import type { Entry, PromptEntry, ResponseEntry } from "../../hosts/exported.js";
import { readExport } from "../../hosts/read-export.js";
import { isBuiltInTool } from "../../hosts/tool-names.js";
import type { Call } from "../../hosts/types.js";
import { asText } from "../../text.js";
import { type Action, type History, type ModelStep, PROJECT, type PromptAction, type ToolUse } from "../actions.js";
import { list } from "../words.js";
import { clean } from "./clean.js";

export interface Imported {
  history: History;
  /** What the user is told about it. */
  notes: string[];
}

export const privacyNote = (where: string): string =>
  `The user's conversation is in ${where}, without their folder and what looks like a key. Read it before you publish it.`;

export function importSession(path: string): Imported {
  const { directory, entries, skipped } = readExport(path);
  const cleaned = clean(entries, directory);
  const starts = cleaned.flatMap(({ kind }, at) => (kind === "prompt" ? at : []));
  const turns = starts.map((start, at) => cleaned.slice(start, starts[at + 1]) as Turn);
  const types = [...new Set(skipped)].map(plainName);
  const notes = types.length > 0 ? [`Parts of these types cannot be played, and are left out: ${list(types)}.`] : [];
  const session = choiceIn(cleaned);
  let chosen = session;
  const actions = turns.flatMap((turn, at): Action[] => {
    const before = chosen;
    chosen = { ...before, ...choiceIn(turn) };
    const switches = (["agent", "model"] as const).flatMap((kind) =>
      chosen[kind] === before[kind] ? [] : { kind, name: chosen[kind] as string },
    );
    return [...switches, ...actionsOf(turn, at + 1)];
  });
  return { history: { session, actions, isImported: true }, notes };
}

/** A prompt, and all that follows it before the next. */
type Turn = [PromptEntry, ...Entry[]];

const plainName = (name: string): string => name.replace(/[^\w. -]|^\./g, "_").slice(-80) || "_";

/** A scripted model takes the real one's name. */
function choiceIn(entries: Entry[]): { agent?: string; model?: string } {
  const { agent, model } =
    entries.find((each): each is ResponseEntry => each.kind === "response" && !!each.model) ?? {};
  return { ...(agent && { agent: plainName(agent) }), ...(model && { model: `assay/${plainName(model)}` }) };
}

function actionsOf([prompt, ...rest]: Turn, number: number): Action[] {
  const actions: Action[] = [];
  let [asked, entries]: [PromptEntry, Entry[]] = [prompt, []];
  let isOpen = true;
  const close = (): void => {
    actions.push(promptOf(asked, entries, number), ...(prompt.isUndone ? [{ kind: "undo" } as const] : []));
    [asked, entries, isOpen] = [{ ...prompt, text: "Go on.", attachments: [] }, [], false];
  };
  for (const entry of rest) {
    if (entry.kind === "compaction" && !(isOpen && entry.isAutomatic)) {
      if (isOpen) close();
      if (!prompt.isUndone) actions.push({ kind: "compaction" });
      continue;
    }
    // Words after the end of a turn answer the host or a plugin, which will ask again. Calls are worth a prompt.
    isOpen ||= entry.kind === "response" && entry.calls.length > 0;
    if (isOpen) entries.push(entry);
    if (isOpen && endsTurn(entry)) close();
  }
  if (isOpen) close();
  return actions;
}

function promptOf({ text, attachments }: PromptEntry, entries: Entry[], number: number): PromptAction {
  const calls = entries.flatMap((entry) => (entry.kind === "response" ? entry.calls : []));
  const attached = attachments.map((each, at): [string, string | null] => {
    const path = `attached/${number}-${at + 1}/${plainName(each.name.split(/[\\/]/).at(-1) ?? "")}`;
    return each.text === undefined ? [path.replace(/(\.\w+)?$/, ".png"), null] : [path, each.text];
  });
  return {
    kind: "prompt",
    text: text || "See the attachment.",
    steps: [...entries.flatMap(stepsOf), ...(entries.some(endsTurn) ? [] : [{ say: "Done." }])],
    ...(attached.length > 0 && { files: attached.map(([path]) => path), attached: Object.fromEntries(attached) }),
    ...(calls.some(({ status }) => status === "declined") && { declines: true }),
    ...(calls.some(({ status }) => status !== "completed") && { fails: true }),
    ...(calls.some(({ tool }) => !isBuiltInTool(tool)) && { invokes: true }),
  };
}

function endsTurn(entry: Entry): boolean {
  if (entry.kind !== "response") return false;
  const { end, calls, text } = entry;
  return end !== undefined || (calls.length === 0 && text !== "") || calls.some(({ status }) => status === "declined");
}

function stepsOf(entry: Entry): ModelStep[] {
  if (entry.kind !== "response") return [{ fault: "overflow" }, { summary: true }];
  const { text, calls, end } = entry;
  const thought = entry.thought ? { thought: entry.thought } : {};
  const uses = calls.filter((call) => !ranSubagent(call) && call.status !== "aborted").map(useOf);
  const steps: ModelStep[] = [
    ...(uses.length > 0 ? [{ calls: uses, ...thought, ...(text && { remark: text }) }] : []),
    ...calls.filter(ranSubagent).map(subagentOf),
  ];
  const stopped = calls.filter(({ status }) => status === "aborted").map(({ tool }) => tool);
  if (calls.some(({ status }) => status === "declined") || stopped.includes("subagent")) return steps;
  if (end === "failed") return [...steps, { fault: "badRequest" }];
  if (end === "stopped") return [...steps, { stop: stopped.length > 0 ? "a command" : "the answer" }];
  return calls.length === 0 && text ? [{ say: text, ...thought }] : steps;
}

const ranSubagent = ({ tool, status }: Call): boolean => tool === "subagent" && !/denied|declined/.test(status);

function subagentOf({ input, output, status }: Call): ModelStep {
  const answer: ModelStep = status === "completed" ? { say: output } : { fault: "badRequest" };
  const steps: ModelStep[] = [status === "aborted" ? { stop: "the answer" } : answer];
  return { subagent: plainName(asText(input.agent)), task: asText(input.prompt), steps };
}

function useOf({ tool, input, output, status, exit }: Call): ToolUse {
  const paths = Object.entries(input).flatMap(([key, value]) =>
    isBuiltInTool(tool) && /^(path|workdir)$/.test(key) && typeof value === "string" ? [[key, inProject(value)]] : [],
  );
  const recorded = { status, output: status === "completed" ? output : "", ...(exit && { exit }) };
  return { tool, input: { ...input, ...Object.fromEntries(paths) }, recorded };
}

/** A path that leads out of the user's project is given a place inside this one. */
function inProject(given: string): string {
  const path = given.replaceAll("\\", "/");
  const relative = posix.normalize(path.startsWith(PROJECT) ? `./${path.slice(PROJECT.length)}` : path);
  const isOutside = /^(\/|~|[A-Za-z]:|\.\.(\/|$))/.test(relative);
  return isOutside ? posix.join(PROJECT, "outside", posix.join("/", relative.replace(":", ""))) : path;
}
