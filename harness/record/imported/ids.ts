// A tool gives out other ids than it did in the user's session, and later calls have to use the new ones.
import { diffArrays } from "diff";
import { type Step, withChanges } from "../../../providers/step.js";
import { call, compute } from "../../../providers/steps.js";
import type { ModelRequest } from "../../../providers/types.js";

/** As `call()`. `recorded` is what the tool answered in the user's session. */
export type CallWithIds = (tool: string, input: Record<string, unknown>, recorded?: string) => Step;

const WORD = /[\w-]+(?:\.\d+)*/g;
const MOST_WORDS = 500;

/** Where a tool's answer has another word than the recorded one, the inputs of later calls get that word. */
export function followIds(project: { requests: ModelRequest[] }): CallWithIds {
  const renamed = new Map<string, string>();
  const waiting = new Map<string, string>();
  let seen = 0;
  const learn = (): void => {
    const messages = project.requests.slice(seen).flatMap((request) => (waiting.size > 0 ? request.messages : []));
    seen = project.requests.length;
    for (const { callId = "", text } of messages) {
      const recorded = waiting.get(callId);
      if (recorded === undefined) continue;
      waiting.delete(callId);
      for (const [old, now] of changedWords(recorded, text)) renamed.set(old, now);
    }
  };
  const rename = (_: string, value: unknown): unknown => {
    if (typeof value === "string") return value.replace(WORD, (word) => renamed.get(word) ?? word);
    return (typeof value === "number" && Number(renamed.get(String(value)))) || value;
  };
  return (tool, input, recorded = "") => {
    const step = compute(() => {
      learn();
      return call(tool, JSON.parse(JSON.stringify(input), rename));
    });
    return withChanges({ ...step, takes: "turn" }, call(tool, input).label, ({ calls }) => {
      for (const { id } of calls) waiting.set(id, recorded);
      return {};
    });
  };
}

function changedWords(recorded: string, answer: string): [string, string][] {
  const wordsOf = (text: string): string[] => text.match(WORD)?.slice(0, MOST_WORDS) ?? [];
  const changes = diffArrays(wordsOf(recorded), wordsOf(answer));
  return changes.flatMap(({ removed, value }, at) => {
    const next = changes[at + 1];
    const isSwap = removed && next?.added && next.value.length === value.length;
    return isSwap ? value.map((word, index): [string, string] => [word, next.value[index] as string]) : [];
  });
}
