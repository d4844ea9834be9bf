// The words that stand beside a verdict, the same in every format.
import { THE_HOST } from "../gate/outcomes.js";
import { coverageText } from "../gate/parts.js";
import { STANDINGS, type Standing } from "../gate/requirements.js";
import type { Judgement } from "../gate/verdict.js";
import type { Weakness } from "../gate/weaknesses.js";
import { count } from "../gate/words.js";
import { groupBy } from "../ledger/cells.js";

export const WEAKNESSES = "Limits of this verdict";

export const weaknessText = ({ title, reason }: Weakness): string => `${title}. ${reason}`;

export const tallyText = ({ counts }: Judgement): string =>
  Object.entries(counts)
    .map(([outcome, number]) => `${number} ${outcome}`)
    .join(", ") || "none";

/** Under a title that says whose they are. The host's own come last. */
export function groupKnownFailures<Known extends { of?: string }>(all: Known[]): [title: string, Known[]][] {
  const isHosts = ({ of }: Known) => Number(of === THE_HOST);
  const sorted = all.toSorted((a, b) => isHosts(a) - isHosts(b));
  return [...groupBy(sorted, ({ of }) => `Known failures${of ? ` of ${of}` : ""}`)];
}

export const STANDING_WORDS: Record<Standing, string> = {
  proven: "proven",
  simulated: "proven only by simulation",
  "known-failure": "known to fail",
  failed: "failed",
  "not-run": "not run",
};

/** How much of the plugin ran, and how the requirements stand. */
export const coverageLines = (judgement: Judgement): string[] => [
  ...partLines(judgement),
  ...requirementsLine(judgement),
];

function requirementsLine({ requirements }: Judgement): string[] {
  const total = Object.values(requirements ?? {}).flat().length;
  if (!requirements || total === 0) return [];
  const counted = STANDINGS.filter((standing) => standing === "proven" || requirements[standing].length > 0);
  const numbers = counted.map((standing) => `${requirements[standing].length} ${STANDING_WORDS[standing]}`);
  return [`${count(total, "requirement")}: ${numbers.join(", ")}`];
}

/** A line for each host, or for the hosts that agree. Many plugins are summed. */
function partLines({ coverage }: Judgement): string[] {
  const hosts = [...groupBy(coverage, ({ host }) => host)].map(([host, subjects]) => ({
    host,
    text: coverageText(subjects.flatMap(({ parts }) => parts)),
  }));
  return [...groupBy(hosts, ({ text }) => text)].map(
    ([text, same]) => `${text} (opencode ${same.map(({ host }) => host).join(", ")})`,
  );
}
