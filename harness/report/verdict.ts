// The words that stand beside a verdict, the same in every format.
import { coverageText } from "../gate/parts.js";
import type { Judgement } from "../gate/verdict.js";
import type { Weakness } from "../gate/weaknesses.js";
import { groupBy } from "../ledger/cells.js";

export const WEAKNESSES = "Limits of this verdict";

export const weaknessText = ({ title, reason }: Weakness): string => `${title}. ${reason}`;

export const tallyText = ({ counts }: Judgement): string =>
  Object.entries(counts)
    .map(([outcome, number]) => `${number} ${outcome}`)
    .join(", ") || "none";

/** How much of the plugin ran: a line for each host, or for the hosts that agree. Many plugins are summed. */
export function coverageLines({ coverage }: Judgement): string[] {
  const hosts = [...groupBy(coverage, ({ host }) => host)].map(([host, subjects]) => ({
    host,
    text: coverageText(subjects.flatMap(({ parts }) => parts)),
  }));
  return [...groupBy(hosts, ({ text }) => text)].map(
    ([text, same]) => `${text} (opencode ${same.map(({ host }) => host).join(", ")})`,
  );
}
