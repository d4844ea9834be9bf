// What was sent and done, as effects that `compare` takes: without ids, paths, times or numbers.
import { withoutNotices } from "../hosts/tool-catalog.js";
import { type Effect, subtract } from "./compare.js";
import { normalize } from "./normalize.js";
import type { PlayedAction } from "./recording.js";
import type { SentRequest } from "./seen.js";

/** Where a line of text stands in a request. */
export const PLACES = { system: "the system text", earlier: "an earlier message", latest: "the new turn" } as const;

/** The keys of a request's body that hold the conversation or name it, in any dialect. The others are its settings. */
const CONTENT = /^(messages|input|contents|system|systemInstruction|instructions|tools|prompt_?cache_?key|metadata)$/i;

/** `shown` is the value as it was sent. */
export interface Shown extends Effect {
  shown: string;
}

/** Numbers differ between any two runs. */
export const steady = (text: string): string =>
  normalize(text)
    .replace(/<case-\d+>/g, "<case>")
    .replace(/\bcall_\d+/g, "call_0")
    .replace(/\d+/g, "0");

const effect = (kind: string, name: string, shown: string): Shown => ({ kind, name, value: steady(shown), shown });

export const linesOf = (text: string): string[] =>
  text
    .split("\n")
    .map((line) => line.trim())
    .filter(Boolean);

// Every request repeats the system text.
const known = new Map<string, Shown[]>();

export function effectsOfText(name: string, text: string): Shown[] {
  const key = `${name}\0${text}`;
  if (known.size > 2000) known.clear();
  const lines = known.get(key) ?? linesOf(text).map((line) => effect("text", name, line));
  known.set(key, lines);
  return lines;
}

/** The new turn begins at the last message that holds `prompt`. Without one, all messages are of the new turn. */
export function effectsOfRequest({ system, messages, tools, body }: SentRequest, prompt?: string): Shown[] {
  const start = prompt ? messages.findLastIndex(({ role, text }) => role === "user" && text.includes(prompt)) : 0;
  const settings = Object.entries(body).filter(([key]) => !CONTENT.test(key));
  return [
    ...system.flatMap((text) => effectsOfText(PLACES.system, withoutNotices(text))),
    ...messages.flatMap(({ text }, at) =>
      effectsOfText(at < start ? PLACES.earlier : PLACES.latest, withoutNotices(text)),
    ),
    ...tools.map(({ name }) => ({ kind: "tool", name, value: "", shown: name })),
    ...settings.map(([name, value]) => ({ kind: "setting", name, value: JSON.stringify(value), shown: name })),
  ];
}

/** How a turn went: its end, each call's status, and all that its last request held. */
export function effectsOfTurn({ action, session, outcome, calls, requests }: PlayedAction): Shown[] {
  const last = requests.findLast((request) => request.session === session && request.purpose === "turn");
  return [
    effect("outcome", "the turn", outcome ?? ""),
    ...calls.map(({ tool, status, output }) => ({ kind: "call", name: tool, value: status, shown: output })),
    ...(last ? effectsOfRequest(last, action.kind === "prompt" ? action.text : undefined) : []),
  ];
}

/** The lines of a request, wherever they stand. A plugin may join its text to `prompt`, which is not its own. */
export const textIn = (request: SentRequest | undefined, prompt?: string): Shown[] =>
  [...(request?.system ?? []), ...(request?.messages ?? []).map(({ text }) => text)].flatMap((text) =>
    effectsOfText("", prompt ? text.replaceAll(prompt, "\n") : text),
  );

/** The lines that a request has beyond the same request without the plugin. One that it only repeats is among them. */
export const addedText = (request?: SentRequest, usual?: SentRequest, prompt?: string): Shown[] =>
  usual ? subtract(textIn(request, prompt), textIn(usual, prompt)) : [];

/** The same, without the lines that the host sends anyway. */
export function ownText(request?: SentRequest, usual?: SentRequest, prompt?: string): Shown[] {
  const hosts = new Set(textIn(usual, prompt).map(({ value }) => value));
  return addedText(request, usual, prompt).filter(({ value }) => !hosts.has(value));
}

/** Whether most words of a line are in another. A line that lists or counts things changes a little as they do. */
export function resembles(line: string, other: string): boolean {
  const [words, kept] = [wordsOf(line), new Set(wordsOf(other))];
  return words.filter((word) => kept.has(word)).length >= 0.7 * words.length;
}

export const wordsOf = (line: string): string[] => line.match(/[\p{L}\p{N}]+/gu) ?? [];
