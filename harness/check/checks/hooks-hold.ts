import type { PluginError, TracedCall } from "../../hosts/tracing/types.js";
import { groupBy } from "../../ledger/cells.js";
import { defineCheck } from "../../record/check.js";
import { deedsOf, describeError, findHookCrash } from "../../record/crashes.js";
import { type Recording, scenarioOf } from "../../record/recording.js";
import { quote } from "../../record/words.js";

const TITLES = {
  hook: "the hook",
  command: "the command",
  auth: "the sign-in",
  loader: "the loader of",
  fetch: "the fetch of",
};

export default defineCheck({
  name: "hooks hold",
  order: 44,
  why: "The turn or the tool call fails with an error that means nothing to users, or the plugin silently stops working.",
  expected: "no hook, loader or custom fetch to crash on ordinary input",
  remedy:
    "Check that a field exists before the hook uses it. Events differ in shape, and so do the results of MCP tools, images and failed calls.",
  needs: ["work", "sign-in"],
  shows: ["work", "sign-in"],
  judge({ plugin }) {
    const { calls } = plugin.main.trace;
    const crashes = calls.filter((call) => isCrash(call, plugin));
    const swallowed = calls.flatMap((call) => {
      const error =
        call.kind === "hook" && !call.error && call.caught?.find(({ origin, at }) => origin === "bug" && at);
      return error
        ? { observed: `the hook ${quote(call.name)} catches ${describeError(error)}, and goes on`, mayBeMeant: true }
        : [];
    });
    const distinct = groupBy(crashes, (call) => `${call.name} ${findHookCrash(call)?.at ?? call.error?.message}`);
    return [
      ...[...distinct.values()].map(([call]) => ({
        observed: describeCrash(call, occasionOf(call, plugin)),
        remedy: remedyFor(call),
        sessions: [call.session],
      })),
      ...swallowed.slice(0, 1),
    ];
  },
  judgeHistory: ({ actions }) =>
    actions.flatMap(({ errors, session, info }, at) =>
      errors
        .filter((call) => info && call.kind === "hook" && findHookCrash(call))
        .map((call) => ({
          ...{ at, observed: describeCrash(call), remedy: remedyFor(call), isCertain: true, sessions: [session] },
          assertion: ['expect(project.trace.calls.filter(({ kind, error }) => kind === "hook" && error)).toEqual([]);'],
        })),
    ),
});

const remedyFor = (call: TracedCall): string | undefined =>
  findHookCrash(call)?.origin === "system"
    ? "Catch the failure of that program or file. A project may have no git repository, and a file may be missing."
    : undefined;

function describeCrash(call: TracedCall, where?: string): string {
  const { kind, name, about } = call;
  const title = kind === "setup" || kind === "tool" ? "the set-up" : `${TITLES[kind]} ${quote(name)}`;
  const occasion = [about && `called for ${quote(about)}`, where].filter(Boolean).join(" ");
  return `${title}${occasion && `, ${occasion},`} crashed with ${describeError(findHookCrash(call) as PluginError)}`;
}

function isCrash(call: TracedCall, plugin: Recording): boolean {
  if (call.kind === "tool" || !findHookCrash(call) || plugin.main.cutOff.includes(call.id)) return false;
  if (call.kind === "setup") return call.name === "set-up" && isOutsideGit(call, plugin);
  // What a plugin makes of a made-up answer says nothing about the real service.
  const madeUp = plugin.seen["sign-in"]?.madeUp ?? [];
  return !deedsOf(call, "connected").some((target) => madeUp.includes(target.replace(/:\d+$/, "")));
}

function occasionOf(call: TracedCall, plugin: Recording): string | undefined {
  if (isOutsideGit(call, plugin)) return "in a folder that is no git repository";
  const name = scenarioOf(plugin, call.session);
  return name && `in the scenario "${name}"`;
}

const isOutsideGit = ({ directory = "" }: TracedCall, plugin: Recording): boolean =>
  plugin.seen["folders outside git"]?.directories.includes(directory) ?? false;
