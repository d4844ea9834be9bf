import { isListener } from "../../../hosts/hooks.js";
import type { TracedCall } from "../../../index.js";
import { connectionsOf, describeError, endOf, isHookCrash } from "../crashes.js";
import { defineCheck } from "../define.js";
import type { Observations } from "../observations.js";
import builtInTools from "../scenarios/built-in-tools.js";
import noRepository from "../scenarios/no-repository.js";
import signIn from "../scenarios/sign-in.js";
import { quote } from "../words.js";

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
    "Check what the hook is given before using it: the results of MCP tools, images and failed calls have other shapes.",
  scenarios: [builtInTools, signIn],
  // A hook that crashes on the user's config ends the start.
  canJudgeUnloaded: (plugin) => plugin.trace.calls.some((call) => call.kind === "hook" && isCrash(call, plugin)),
  judge({ plugin }) {
    const crashes = plugin.trace.calls.filter((call) => isCrash(call, plugin));
    const distinct = new Map(
      crashes.toReversed().map((call) => [`${call.name} ${call.error?.at ?? call.error?.message}`, call]),
    );
    return [...distinct.values()].reverse().flatMap((call) => {
      const { kind, name, about, error } = call;
      const title = kind === "setup" || kind === "tool" ? "the set-up" : `${TITLES[kind]} ${quote(name)}`;
      const occasion = [about && `called for ${quote(about)}`, scenarioOf(call, plugin)].filter(Boolean).join(" ");
      return error ? { observed: `${title}${occasion && `, ${occasion},`} crashed with ${describeError(error)}` } : [];
    });
  },
});

function isCrash(call: TracedCall, plugin: Observations): boolean {
  const { kind, name, error, session, directory } = call;
  if (!error || kind === "tool" || !isHookCrash(error)) return false;
  if (kind === "setup") return name === "set-up" && isOutsideGit(call, plugin);
  // A listener's calls to the host fail once assay has deleted the session, or has begun to unload the project.
  const { deletedSessions, directory: shared, unloadedAt } = plugin.host();
  if (deletedSessions.includes(session ?? "")) return false;
  if (isListener(name) && (directory !== shared || endOf(call) >= unloadedAt)) return false;
  // What a plugin makes of a made-up answer says nothing about the real service.
  return !plugin
    .ifPlayed(signIn)
    ?.madeUpAt.some((time) => connectionsOf(call).length > 0 && time >= call.startedAt && time <= endOf(call) + 1);
}

function scenarioOf(call: TracedCall, plugin: Observations): string | undefined {
  if (isOutsideGit(call, plugin)) return `in ${noRepository.name}`;
  const name = plugin.scenarioOf(call.session ?? null);
  return name && `in the scenario "${name}"`;
}

const isOutsideGit = ({ directory }: TracedCall, plugin: Observations): boolean =>
  directory !== undefined && directory === plugin.ifPlayed(noRepository)?.directory;
