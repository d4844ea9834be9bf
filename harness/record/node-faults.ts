import { needsBun } from "../hosts/desktop/needs-bun.js";
import type { ReplayStep } from "../hosts/desktop/types.js";
import type { PluginError } from "../hosts/tracing/types.js";
import type { Finding } from "./check.js";
import { notApplicable, type Recording, seenIn } from "./recording.js";
import type { Replays } from "./seen.js";
import { quote } from "./words.js";

export const USE_NODE_MODULES =
  "Use node: modules in place of `Bun`, `bun:` modules and the `$` of the plugin's input, which Desktop passes as undefined.";

export const replaysOf = (plugin: Recording): Replays =>
  seenIn(plugin, "under Node") ??
  notApplicable(
    plugin.subject.isSet
      ? "Under Node each plugin is judged alone."
      : "The plugin has only a TUI part, which Desktop does not load.",
  );

export const controlOf = ({ bun }: Replays, { index }: ReplayStep): ReplayStep | undefined =>
  bun?.find((step) => step.index === index);

/** The error of a step, if it is Node's doing and not that of the stand-in for the host. */
export function nodeOnlyError(step: ReplayStep, replays: Replays): PluginError | undefined {
  const [{ error }, control] = [step, controlOf(replays, step)];
  if (!error) return undefined;
  if (needsBun(error.message)) return control?.error && needsBun(control.error.message) ? undefined : error;
  // The two runtimes count an error that nothing awaits towards different steps.
  if (error.at && replays.bun?.some((other) => other.error?.at === error.at && other.error?.name === error.name))
    return undefined;
  // A made-up reply can break the two runtimes in different places.
  const isSound = !step.guessed || step.neededBun || /\bbun\b/i.test(error.message);
  return isSound && control?.finished && !control.error && !control.missing ? error : undefined;
}

export const quoteError = ({ message, at }: PluginError): string =>
  `${quote(message.split("\n")[0] ?? "", 400)}${at ? ` at ${at}` : ""}`;

/** Finds why Desktop cannot load a plugin that the real host loads. */
export function judgeLoadingUnderNode(replays: Replays): Finding[] {
  const [imported, setUp] = replays.node;
  const node = `Node ${replays.nodeVersion}`;
  if (!imported?.finished) {
    const isControlSound = replays.bun?.[0]?.finished;
    return isControlSound ? [{ observed: `under ${node} the import does not end, or ends the process` }] : [];
  }
  const error = imported.error ?? (setUp && nodeOnlyError(setUp, replays));
  if (!error || isHostsPackage(error)) return [];
  const observed = `${imported.error ? "the import" : "its set-up"} fails under ${node} with ${quoteError(error)}`;
  if (/UNKNOWN_FILE_EXTENSION|TYPE_STRIPPING|TYPESCRIPT_SYNTAX/.test(error.code ?? "")) {
    const remedy = 'Compile it to JavaScript in a "prepack" script, and point "main" and "exports" at the result.';
    return [{ observed: `the plugin ships TypeScript: ${observed}`, remedy }];
  }
  if (needsBun(error.message) || /\bbun\b|require is not/i.test(error.message)) {
    return [
      { observed: `the plugin needs Bun: ${observed}`, remedy: `${USE_NODE_MODULES} Bundle with Node as the target.` },
    ];
  }
  return [{ observed }];
}

/** Whether an import failed for a part of the package that 2.x supplies, of which the replay has only `Plugin.define`. */
export const isHostsPackage = ({ message }: PluginError): boolean =>
  /'@opencode\/plugin[/']|^Cannot find package 'effect'/.test(message);
