import { basename } from "node:path";
import { some } from "../gate/words.js";
import { isListener, isStartUpHook } from "../hosts/hooks.js";
import type { Deed } from "../hosts/tracing/types.js";
import type { CaseEvent } from "../ledger/events.js";
import type { Sides } from "../record/check.js";
import { subtract } from "../record/compare.js";
import { deedsOf } from "../record/crashes.js";
import { effectsOfTurn, steady } from "../record/effects.js";
import {
  addedParts,
  firstRequestOf,
  type HostResult,
  type Played,
  playedIn,
  type Recording,
} from "../record/recording.js";
import type { SentRequest } from "../record/seen.js";
import { DOCS_HOST, INPUT_HOST } from "../record/user.js";
import { beyond, list } from "../record/words.js";

/** Less time than this is not noticed. */
const NOTICED_MS = 100;
const PARTS = ["system text", "tools", "messages"] as const;
/** Variables that only change how or where a program does its work. */
const USUALLY_UNSET = /^(XDG|OPENCODE|NODE|BUN|LC)_|DEBUG|COLOR|PROXY|DISABLE|^(CI|TERM|USERPROFILE|(LOCAL)?APPDATA)$/i;

type Figure = Extract<CaseEvent, { kind: "figure" }>;

const figure = (name: string, value: number | string, baseline?: number, unit?: string): Figure => ({
  ...{ kind: "figure", name, value, baseline, unit },
});

/** What the plugin costs, registers and touches, beside the baseline. */
export function measure(sides: Sides): Figure[] {
  const { plugin, baseline } = sides;
  // Two hosts that start side by side differ by more than most plugins take, so the plugin's own time is measured.
  const [startMs, ownMs] = [plugin.main.startMs, startUpMs(plugin)];
  const ofSubagent = (side: Recording) =>
    playedIn(side, "delegation")?.actions[0]?.requests.find(({ parent }) => parent);
  const requests = [
    ["request", firstRequestOf(plugin), firstRequestOf(baseline)],
    ["subagent's request", ofSubagent(plugin), ofSubagent(baseline)],
  ] as const;
  const { explored, madeUp } = plugin;
  const missed = listMissed(plugin);
  return [
    figure("start-up", startMs, Math.max(0, startMs - ownMs), "ms"),
    figure("start-up: in the plugin", ownMs, 0, "ms"),
    ...[...turnMsByHook(plugin)].map(([name, ms]) => figure(`time per turn: ${name}`, ms, 0, "ms")),
    ...requests.flatMap(([title, request, usual]) =>
      request && usual
        ? PARTS.map((part) => figure(`${title}: ${part}`, bytesOf(request)[part], bytesOf(usual)[part], "bytes"))
        : [],
    ),
    ...listsOf(sides).map(([name, text]) => figure(name, text)),
    ...(missed.length > 0 ? [figure("not found in the project", some(missed, 6))] : []),
    ...(madeUp.length > 0 ? [figure("made-up keys", madeUp.join(", "))] : []),
    ...(explored ? [figure("histories explored", explored.histories), figure("seed", explored.seed)] : []),
  ];
}

function listsOf(sides: Sides): [name: string, text: string][] {
  const { plugin, baseline } = sides;
  const tools = plugin.main.trace.registered.filter(({ kind }) => kind === "tool");
  const registered = Object.entries({ tools, ...addedParts(plugin.main.parts, baseline.main.parts) });
  const lists: [string, string][] = [
    ...registered.map(([kind, parts]): [string, string] => [
      kind,
      [...new Set(parts.map(({ name }) => name))].join(", "),
    ]),
    ["hosts contacted", list(beyond(hostsOf(plugin.main), hostsOf(baseline.main)))],
    ["written under HOME", list(writtenUnderHome(sides))],
  ];
  return lists.filter(([, text]) => text);
}

/** For a plugin that showed no effect at all: the variables and files that it looked for and did not find. */
export function findWhatWakes(sides: Sides): string[] | undefined {
  const { plugin } = sides;
  const { calls, registered } = plugin.main.trace;
  const isNoticed = [startUpMs(plugin), ...turnMsByHook(plugin).values()].some((ms) => ms >= NOTICED_MS);
  const acts = calls.some(
    ({ error, deeds }) => error || deeds.some(({ kind }) => kind === "started" || kind === "wrote"),
  );
  const isSeen = isNoticed || acts || plugin.main.toasts > 0 || registered.some(({ provider }) => provider);
  if (isSeen || listsOf(sides).length > 0 || differs(sides)) return undefined;
  const sought = calls.flatMap((call) => [...deedsOf(call, "unset"), ...deedsOf(call, "not found")]);
  return [...new Set(sought.map(fromHere))].filter((each) => !each.startsWith("<") && !USUALLY_UNSET.test(each));
}

/** The files of the project that the plugin looked for in vain, but for those that it makes itself or that a call named. */
function listMissed({ main: { trace }, seen }: Recording): string[] {
  const pathsOf = (...kinds: Deed["kind"][]) =>
    trace.calls.flatMap((call) => kinds.flatMap((kind) => deedsOf(call, kind))).map(fromHere);
  const there = pathsOf("read", "listed", "wrote");
  const named = JSON.stringify([seen.tools?.map(({ calls }) => calls.map(({ input }) => input)), seen.probes?.tried]);
  return [...new Set(pathsOf("not found"))]
    .filter((path) => path.startsWith("./") && !/assay|^\.\/\.git\b/.test(path) && !named.includes(basename(path)))
    .filter((path) => !there.some((other) => `${other}/`.startsWith(`${path}/`)))
    .map((path) => path.slice("./".length));
}

const fromHere = (path: string): string =>
  path.replace(/^<case[-\d]*>\/[^/]+\//, "./").replace("<sandbox>/home/", "~/");

function startUpMs(plugin: Recording): number {
  const { directory, trace } = plugin.main;
  const own = trace.calls.filter((call) => (call.directory ?? directory) === directory && call.name !== "clean-up");
  const starting = own.filter(({ kind, name }) => kind === "setup" || (kind === "hook" && isStartUpHook(name)));
  return Math.round(starting.reduce((sum, { ms = 0 }) => sum + ms, 0));
}

/** For a turn with one tool call. The least time of a call counts, since other sessions share the host's one thread. */
function turnMsByHook(plugin: Recording): Map<string, number> {
  const session = firstRequestOf(plugin)?.session;
  const turnCalls = plugin.main.trace.calls.filter(
    ({ kind, name }) => kind === "hook" && !isListener(name) && !isStartUpHook(name),
  );
  const requests = plugin.main.requests.filter(({ purpose }) => purpose === "turn").length;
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

export function hostsOf({ traffic, trace }: HostResult): string[] {
  const connected = trace.calls.flatMap((call) => (call.kind === "fetch" ? [] : deedsOf(call, "connected")));
  const names = [
    ...traffic.map(({ url }) => URL.parse(url)?.host ?? url),
    ...connected.map((each) => each.replace(/:(443|80)$/, "")),
  ];
  return names.filter((name) => name !== DOCS_HOST && name !== INPUT_HOST).sort();
}

/** A new folder stands for all that is in it. */
export function writtenUnderHome({ plugin, baseline }: Sides): string[] {
  const usual = baseline.seen["the home folder"] ?? [];
  const added = beyond(plugin.seen["the home folder"] ?? [], usual);
  const isParent = (path: string) => /^\.(cache|config|local(\/\w+)?)(\/opencode(\/storage)?)?$/.test(path);
  const own = added.filter((path) => !isParent(path));
  return own.filter((path) => !own.some((other) => path.startsWith(`${other}/`))).map((path) => `~/${path}`);
}

function differs({ plugin, baseline }: Sides): boolean {
  const effectsOf = ({ actions }: Played) =>
    actions.flatMap((turn) => [
      ...effectsOfTurn(turn),
      ...[...turn.requests, ...turn.followUps]
        .flatMap(({ headers }) => Object.keys(headers))
        .map((name) => ({ kind: "header", name, value: "" })),
      { kind: "title", name: "", value: steady(turn.info?.title ?? "") },
    ]);
  const restOf = ({ main, seen }: Recording) => JSON.stringify([main.output.stdout, main.leftovers, seen.changes]);
  const isChanged = plugin.histories.some((played) => {
    // The host's own tools give their results in any order.
    const usual = played.name === "work" ? undefined : playedIn(baseline, played.name);
    return usual && subtract(effectsOf(played), effectsOf(usual)).length > 0;
  });
  return isChanged || restOf(plugin) !== restOf(baseline);
}

const bytesOf = ({ system, tools, messages }: SentRequest) => ({
  "system text": Buffer.byteLength(system.join("")),
  tools: Buffer.byteLength(JSON.stringify(tools)),
  messages: Buffer.byteLength(messages.map(({ text }) => text).join("")),
});
