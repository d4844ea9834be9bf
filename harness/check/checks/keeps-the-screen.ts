import type { PluginState } from "../../hosts/types.js";
import { defineCheck, type Finding } from "../../record/check.js";
import { blocked, notApplicable, seenIn } from "../../record/recording.js";
import type { TuiVisit } from "../../record/seen.js";
import { beyond, list, quote } from "../../record/words.js";

export default defineCheck({
  name: "keeps the screen",
  order: 65,
  why: "Nearly everyone meets OpenCode in its TUI, which a plugin can stop from starting, or draw over.",
  expected: "the TUI to start with the plugin and show a turn, with no other output in its terminal",
  remedy: "Catch the errors of the TUI part, and await nothing slow in its set-up.",
  needs: ["a turn in the TUI"],
  shows: ["a turn in the TUI"],
  events: ["screen", "asciicast"],
  judge({ plugin }) {
    const seen = seenIn(plugin, "a turn in the TUI");
    if (!seen) return notApplicable("The plugin has no TUI part and showed no toast, so the TUI was not started.");
    const { visit, withoutPlugin } = seen;
    if (withoutPlugin?.failure) blocked(`Not judged: this fails without the plugin too. ${withoutPlugin.failure}`);
    return judgeScreen({ ...visit, strayOutput: beyond(visit.strayOutput, withoutPlugin?.strayOutput ?? []) });
  },
});

export function judgeScreen({ plugins, strayOutput, failure }: TuiVisit): Finding[] {
  const findings = unloadedInTui(plugins);
  if (failure) findings.push({ observed: failure, timed: true });
  if (strayOutput.length > 0) {
    findings.push({
      observed: `the plugin wrote ${list([...new Set(strayOutput)].map((line) => quote(line)))} over the screen`,
      remedy: "Show a toast or write to a log file, and write nothing to standard output or standard error.",
    });
  }
  return findings;
}

export const unloadedInTui = (plugins: PluginState[]): Finding[] =>
  plugins
    .filter(({ status }) => status !== "active")
    .map(({ name, error = "the TUI skipped it" }) => ({
      observed: `the TUI part of ${name} did not load: ${quote(error, 600)}`,
      remedy:
        'Pack the file that exports["./tui"] names, and export { id, tui, setup }: 1.x calls `tui`, and 2.x `setup`.',
    }));
