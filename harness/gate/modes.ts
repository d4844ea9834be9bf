import type { Summary } from "../ledger/summary.js";
import type { Findings } from "./outcomes.js";

type Mode = NonNullable<Summary["run"]["modes"]>[number];

const MODES: Record<Mode, { title: string; reason: string; flag: string }> = {
  watch: { title: "Watch mode", reason: "It ran some cases only, with the plugin traced.", flag: "--watch" },
  coverage: {
    title: "Instrumented code",
    reason: "Hosts ran a copy of the plugin with coverage counters, and not the packed files.",
    flag: "--coverage",
  },
  update: { title: "Snapshots updated", reason: "Snapshots were written, so none could fail.", flag: "-u" },
};

export const modesOf = ({ run }: Summary): { title: string; reason: string }[] =>
  (run.modes ?? []).map((mode) => ({ title: MODES[mode].title, reason: MODES[mode].reason }));

/** A run in one of the `refused` modes cannot qualify. */
export const checkModes = ({ run }: Summary, refused: Mode[]): Findings => ({
  gaps: refused
    .filter((mode) => run.modes?.includes(mode))
    .map((mode) => `A run with ${MODES[mode].flag} cannot qualify a release. Run the cases again without it.`),
});
