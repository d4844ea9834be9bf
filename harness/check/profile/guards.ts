// What the probes show: the calls that a plugin blocks or rewrites, and the variables that it sets.
import type { PluginEffect } from "../../ledger/profile.js";
import type { Sides } from "../../record/check.js";
import { linesOf } from "../../record/effects.js";
import { ANY_COMMAND, PLAIN_WORD, splitProbe, VARIABLES } from "../../record/probes.js";
import type { Probes } from "../../record/seen.js";
import { beyond } from "../../record/words.js";
import { ownLines, textEffects } from "./text.js";

type Result = Probes["results"][number];

export const BLOCKED = "blocked";
export const REWRITTEN = "rewritten";

export function findProbed({ plugin, baseline }: Sides): PluginEffect[] {
  const [results = [], usual = []] = [plugin.seen.probes?.results, baseline.seen.probes?.results];
  return results.flatMap((result): PluginEffect[] => {
    const { name, output } = result;
    const { tool, word } = splitProbe(name);
    const plain = `${tool} ${PLAIN_WORD}`;
    const without = findUsual(usual, name);
    const guard = (value: string): PluginEffect[] => [
      { kind: "guard", name: name === plain ? `${tool} of anything` : name, value, seenIn: name },
    ];
    if (!without) return [];
    if (name === VARIABLES) return isBlocked(result) ? [] : findVariables(output, without.output);
    if (isBlocked(result)) return name === plain && tool === "shell" ? [] : guard(BLOCKED);
    if (name === ANY_COMMAND || (name === plain && tool !== "shell"))
      return textEffects(`the result of ${tool}`, ownLines(output, without.output).join("\n"), { seenIn: name });
    // A plugin may wrap or escape a result, which leaves its letters as they were.
    const keepsLine = lettersOf(output).includes(lettersOf(linesOf(without.output)[0] ?? ""));
    if (name === plain) return keepsLine ? [] : guard(REWRITTEN);
    // The shell quotes the line. What happens to every call is in the plain word's result too.
    const control = named(results, plain);
    if (!control || isBlocked(control)) return [];
    const expected = control.output.replaceAll(PLAIN_WORD, word);
    const isRewritten = ownLines(output, `${expected}\n${without.output}`).length > 0;
    return isRewritten ? guard(REWRITTEN) : [];
  });
}

/** The probes that say something: those that the host itself lets through. */
export const listProbed = ({ plugin, baseline }: Sides): string[] =>
  (plugin.seen.probes?.tried ?? []).filter((name) => findUsual(baseline.seen.probes?.results ?? [], name));

function findUsual(usual: Result[], name: string): Result | undefined {
  const result = named(usual, name) ?? named(usual, `${splitProbe(name).tool} ${PLAIN_WORD}`);
  return result && !isBlocked(result) ? result : undefined;
}

const lettersOf = (text: string): string => text.replace(/\P{L}/gu, "");

const named = (results: Result[], name: string) => results.find((result) => result.name === name);

const isBlocked = ({ status }: Result): boolean => status !== "completed";

function findVariables(output: string, usual: string): PluginEffect[] {
  const namesIn = (text: string) => linesOf(text).flatMap((line) => /^variable (\w+)$/.exec(line)?.[1] ?? []);
  return beyond(namesIn(output), namesIn(usual))
    .filter((name) => !name.startsWith("ASSAY_"))
    .sort()
    .map((name) => ({ kind: "variable", name, value: "", seenIn: VARIABLES }));
}
