import type { ReplayStep } from "../../../hosts/desktop/types.js";
import { defineCheck, type Finding } from "../define.js";
import {
  controlOf,
  describeError,
  judgeLoadingUnderNode,
  nodeOnlyError,
  replaysOf,
  USE_NODE_MODULES,
} from "../node-faults.js";
import underNode, { type Replays } from "../scenarios/under-node.js";
import { list, quote } from "../words.js";

export default defineCheck({
  name: "runs under Node",
  order: 21,
  why: "OpenCode Desktop runs plugins under Node, where this one loads and then fails.",
  expected: "each hook and tool to run under Node as it does under Bun",
  remedy: USE_NODE_MODULES,
  desktopOnly: true,
  scenarios: [],
  async judge(context) {
    const { plugin, fixtures, warn } = context;
    const replays = await replaysOf(context);
    if (judgeLoadingUnderNode(replays).length > 0) {
      fixtures.notApplicable('The plugin does not load under Node, as the check "imports under Node" reports.');
    }
    const unfinished = plugin.whyUnfinished(underNode);
    if (unfinished) fixtures.blocked(unfinished);
    const { findings, warnings } = judgeCallsUnderNode(replays);
    for (const text of warnings) warn(text);
    if (findings.length > 0 || replays.node.some(({ index, missing }) => index >= 0 && !missing)) return findings;
    return fixtures.notApplicable(
      plugin.trace.calls.some(({ kind }) => kind !== "setup")
        ? "None of the plugin's hooks and tools could be run under Node: outside a real host it registers none."
        : "The host called no hook or tool of the plugin, so there is no call to repeat under Node.",
    );
  },
});

export function judgeCallsUnderNode(replays: Replays): { findings: Finding[]; warnings: string[] } {
  const faults = new Map<string, Finding>();
  const caught = new Set<string>();
  const absent = new Set<string>();
  for (const step of replays.node.filter(({ index }) => index >= 0)) {
    const control = controlOf(replays, step);
    const part = `the ${step.kind === "auth" ? "sign-in method" : step.kind} ${quote(step.name)}`;
    const fault = isToolsAnswer(step, replays) ? undefined : faultOf(step, control);
    if (fault && !faults.has(part))
      faults.set(part, { observed: `under Node ${replays.nodeVersion}, ${part} ${fault}` });
    else if (step.neededBun && !step.hadEffect) caught.add(`${part} (${describeError(step.neededBun)})`);
    if (step.missing && control?.missing === false) absent.add(part);
  }
  const warnings = [
    caught.size > 0 &&
      `Under Node, an error for want of Bun is caught in ${list([...caught])}. Unless a fallback follows, that part does nothing in OpenCode Desktop.`,
    absent.size > 0 && `Under Node the plugin does not register ${list([...absent])}, so OpenCode Desktop lacks it.`,
  ];
  return { findings: [...faults.values()], warnings: faults.size > 0 ? [] : warnings.filter((text) => text !== false) };
}

/** A tool that works under Node may still refuse one input in its own words, as when a program that it starts fails. */
function isToolsAnswer({ kind, name, error, neededBun }: ReplayStep, { node }: Replays): boolean {
  if (kind !== "tool" || error?.origin !== "own" || neededBun || /\bbun\b/i.test(error.message)) return false;
  return node.some((other) => other.kind === kind && other.name === name && other.finished && !other.error);
}

function faultOf(step: ReplayStep, control: ReplayStep | undefined): string | undefined {
  const error = nodeOnlyError(step, control);
  if (error) return `throws ${describeError(error)}`;
  if (!step.neededBun || !step.finished || step.error) return undefined;
  if (step.showsError) return `answers with the error ${describeError(step.neededBun)}`;
  const isLost = !step.hadEffect && control?.hadEffect;
  return isLost ? `catches ${describeError(step.neededBun)}, and then leaves out what it adds under Bun` : undefined;
}
