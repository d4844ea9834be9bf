import { isListener, isStartUpHook } from "../../hosts/hooks.js";
import type { Fixtures, ModelRequest } from "../../index.js";
import { addedLines } from "./added-text.js";
import { connectionsOf } from "./crashes.js";
import type { Comparison } from "./define.js";
import type { Observations } from "./observations.js";
import { addedParts } from "./scenario.js";
import { DOCS_HOST } from "./scenarios/built-in-tools.js";
import changes from "./scenarios/changes.js";
import conversation from "./scenarios/conversation.js";
import delegation from "./scenarios/delegation.js";
import home from "./scenarios/home.js";
import permissions from "./scenarios/permissions.js";
import realModels from "./scenarios/real-models.js";
import { beyond, list } from "./words.js";

/** Less time than this is not noticed. */
const NOTICED_MS = 100;

/** Records what the plugin costs, registers and touches, beside the baseline. */
export function recordFigures(comparison: Comparison, { figure }: Fixtures): void {
  const { plugin, baseline } = comparison;
  // Two hosts that start side by side differ by more than most plugins take, so the plugin's own time is measured.
  const [startMs, ownMs] = [plugin.host().startMs, startUpMs(plugin)];
  figure("start-up", startMs, { baseline: Math.max(0, startMs - ownMs), unit: "ms" });
  figure("start-up: in the plugin", ownMs, { baseline: 0, unit: "ms" });
  if (baseline.isReused) figure("baseline", "reused");
  const hookTimes = turnMsByHook(plugin);
  for (const [name, ms] of hookTimes) figure(`time per turn: ${name}`, ms, { baseline: 0, unit: "ms" });
  const sizes = [
    ["request", plugin.ifPlayed(conversation)?.first, baseline.ifPlayed(conversation)?.first],
    ["subagent's request", plugin.ifPlayed(delegation), baseline.ifPlayed(delegation)],
  ] as const;
  for (const [title, request, usual] of sizes) {
    if (!request || !usual) continue;
    for (const part of ["system text", "tools", "messages"] as const) {
      figure(`${title}: ${part}`, bytesOf(request)[part], { baseline: bytesOf(usual)[part], unit: "bytes" });
    }
  }
  const tools = plugin.trace.registered.filter(({ kind }) => kind === "tool");
  const registered = Object.entries({ tools, ...addedParts(plugin.parts, baseline.parts) });
  const lists = [
    ...registered.map(([kind, parts]) => [kind, [...new Set(parts.map(({ name }) => name))].join(", ")]),
    ["hosts contacted", list(beyond(hostsOf(plugin), hostsOf(baseline)))],
    ["written under HOME", list(writtenUnderHome(comparison))],
  ].filter(([, text]) => text);
  for (const [name = "", text = ""] of lists) figure(name, text);
  const isNoticed = [ownMs, ...hookTimes.values()].some((ms) => ms >= NOTICED_MS);
  const hasRefused = plugin.trace.calls.some(({ error }) => error);
  const signsIn = plugin.trace.registered.some(({ provider }) => provider);
  if (lists.length === 0 && !isNoticed && !hasRefused && !signsIn && !differs(comparison)) figure("effect", "none");
}

function startUpMs(plugin: Observations): number {
  const { directory, trace } = plugin.host();
  const own = trace.calls.filter((call) => (call.directory ?? directory) === directory && call.name !== "clean-up");
  const starting = own.filter(({ kind, name }) => kind === "setup" || (kind === "hook" && isStartUpHook(name)));
  return Math.round(starting.reduce((sum, { ms = 0 }) => sum + ms, 0));
}

/** For a turn with one tool call. The least time of a call counts, since other sessions share the host's one thread. */
function turnMsByHook(plugin: Observations): Map<string, number> {
  const [session] = plugin.resultOf(conversation)?.sessions ?? [];
  const turnCalls = plugin.trace.calls.filter(
    ({ kind, name }) => kind === "hook" && !isListener(name) && !isStartUpHook(name),
  );
  const requests = plugin.requests.filter(({ purpose }) => purpose === "turn").length;
  const times = [...new Set(turnCalls.map(({ name }) => name))].flatMap((name) => {
    const all = turnCalls.filter((call) => call.name === name);
    const inSession = all.filter((call) => call.session === session);
    // Some hooks are told of no session. They run for each request, and the turn has two.
    const isNameless = all.every((call) => !call.session);
    const perTurn = isNameless ? Math.round((2 * all.length) / requests) : Math.ceil(inSession.length / 2);
    const sorted = (isNameless ? all : inSession).map(({ ms = 0 }) => ms).sort((one, other) => one - other);
    return perTurn > 0 ? [[name, Math.round(perTurn * (sorted[0] ?? 0))] as const] : [];
  });
  return new Map(times);
}

function hostsOf({ traffic, trace }: Observations): string[] {
  const connected = trace.calls.flatMap((call) => (call.kind === "fetch" ? [] : connectionsOf(call)));
  const names = [
    ...traffic.map(({ url }) => URL.parse(url)?.host ?? url),
    ...connected.map((each) => each.replace(/:(443|80)$/, "")),
  ];
  return names.filter((name) => name !== DOCS_HOST).sort();
}

/** A new folder stands for all that is in it. */
function writtenUnderHome({ plugin, baseline }: Comparison): string[] {
  const usual = baseline.ifPlayed(home) ?? [];
  const added = beyond(plugin.ifPlayed(home) ?? [], usual);
  const isParent = (path: string) => /^\.(cache|config|local(\/\w+)?)(\/opencode(\/storage)?)?$/.test(path);
  const own = added.filter((path) => !isParent(path));
  return own.filter((path) => !own.some((other) => path.startsWith(`${other}/`))).map((path) => `~/${path}`);
}

function differs({ plugin, baseline }: Comparison): boolean {
  const textOf = (side: Observations): string => {
    const { histories = [], title } = side.ifPlayed(conversation) ?? {};
    const requests = [
      ...histories.flat(),
      ...(side.ifPlayed(realModels) ?? []).flatMap(({ request }) => request ?? []),
    ];
    const sent = requests.map(({ text, tools, headers, body: { messages, system, input, contents, ...settings } }) =>
      [text, JSON.stringify(tools), JSON.stringify(settings), Object.keys(headers).sort()].join("\n"),
    );
    const { output, leftovers, unprompted } = side.host();
    const rest = [side.ifPlayed(changes), side.ifPlayed(permissions), title?.text, leftovers, unprompted.length > 0];
    return side.neutral([...sent, output.stdout, JSON.stringify(rest)].join("\n"));
  };
  return addedLines(textOf(plugin), textOf(baseline)).length > 0;
}

const bytesOf = ({ system, tools, messages }: ModelRequest) => ({
  "system text": Buffer.byteLength(system.join("")),
  tools: Buffer.byteLength(JSON.stringify(tools)),
  messages: Buffer.byteLength(messages.map(({ text }) => text).join("")),
});
