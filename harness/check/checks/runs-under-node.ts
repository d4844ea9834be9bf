import type { ReplayStep } from "../../hosts/desktop/types.js";
import { defineCheck, type Finding } from "../../record/check.js";
import {
  controlOf,
  judgeLoadingUnderNode,
  nodeOnlyError,
  quoteError,
  replaysOf,
  USE_NODE_MODULES,
} from "../../record/node-faults.js";
import { blocked, CUT_SHORT, notApplicable } from "../../record/recording.js";
import type { Replays } from "../../record/seen.js";
import { list, quote } from "../../record/words.js";

export default defineCheck({
  name: "runs under Node",
  order: 21,
  why: "OpenCode Desktop runs plugins under Node, not Bun. This plugin loads there, and then a hook or a tool fails.",
  expected: "each hook and tool to run under Node as it does under Bun",
  remedy: USE_NODE_MODULES,
  desktopOnly: true,
  needs: [],
  judge({ plugin }) {
    const replays = replaysOf(plugin);
    if (judgeLoadingUnderNode(replays).length > 0) {
      notApplicable('The plugin does not load under Node, as the check "imports under Node" reports.');
    }
    if (!replays.isWhole) blocked(CUT_SHORT);
    const findings = judgeCallsUnderNode(replays);
    if (findings.length > 0 || replays.node.some(({ index, missing }) => index >= 0 && !missing)) return findings;
    return notApplicable(
      plugin.main.trace.calls.some(({ kind }) => kind !== "setup")
        ? "None of the plugin's hooks and tools could be run under Node: outside a real host it registers none."
        : "The host called no hook or tool of the plugin, so there is no call to repeat under Node.",
    );
  },
});

export function judgeCallsUnderNode(replays: Replays): Finding[] {
  const faults = new Map<string, Finding>();
  const caught = new Set<string>();
  const absent = new Set<string>();
  for (const step of replays.node.filter(({ index }) => index >= 0)) {
    const control = controlOf(replays, step);
    const part = `the ${step.kind === "auth" ? "sign-in method" : step.kind} ${quote(step.name)}`;
    const fault = isToolsAnswer(step, replays) ? undefined : faultOf(step, replays);
    if (fault && !faults.has(part))
      faults.set(part, { observed: `under Node ${replays.nodeVersion}, ${part} ${fault}` });
    else if (step.neededBun && !step.hadEffect) caught.add(`${part} (${quoteError(step.neededBun)})`);
    if (step.missing && control?.missing === false) absent.add(part);
  }
  const warnings = [
    caught.size > 0 &&
      `Under Node, an error from a missing Bun API is caught in ${list([...caught])}. Unless a fallback follows, that part does nothing in OpenCode Desktop.`,
    absent.size > 0 && `Under Node the plugin does not register ${list([...absent])}, so OpenCode Desktop lacks it.`,
  ];
  return faults.size > 0
    ? [...faults.values()]
    : warnings.flatMap((observed) => (observed ? { observed, mayBeMeant: true } : []));
}

/** A tool that works under Node may still refuse one input in its own words, as when a program that it starts fails. */
function isToolsAnswer({ kind, name, error, neededBun }: ReplayStep, { node }: Replays): boolean {
  if (kind !== "tool" || error?.origin !== "own" || neededBun || /\bbun\b/i.test(error.message)) return false;
  return node.some((other) => other.kind === kind && other.name === name && other.finished && !other.error);
}

function faultOf(step: ReplayStep, replays: Replays): string | undefined {
  const error = nodeOnlyError(step, replays);
  if (error) return `throws ${quoteError(error)}`;
  if (!step.neededBun || !step.finished || step.error) return undefined;
  if (step.showsError) return `answers with the error ${quoteError(step.neededBun)}`;
  const isLost = !step.hadEffect && controlOf(replays, step)?.hadEffect;
  return isLost ? `catches ${quoteError(step.neededBun)}, and then leaves out what it adds under Bun` : undefined;
}
