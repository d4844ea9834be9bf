import { type BdCall, live, type Session, type Turn } from "opencode-assay";

/** A real model varies, so each scenario must hold in two of three runs. */
export const LIVE = { proves: ["PLG-Q-3"], trials: { runs: 3, passes: 2 }, timeout: 900_000 };

export const tell = (session: Session, text: string): Promise<Turn> =>
  session.prompt(text, [live()], { answers: "once" });

const READS = /^(version|context|prime|ready|list|search|blocked|show|memories|recall|status|dep (list|tree))\b/;

/** A call as one line, without the global flags that a model may put first. */
export const lineOf = ({ argv }: BdCall): string =>
  argv.join(" ").replace(/^(?:(?:--json|--sandbox|--readonly|--actor[ =]\S+) )+/, "");

/** Whatever is not known to be a read counts as a write. */
export const writesIn = (calls: BdCall[]): string[] =>
  calls.map(lineOf).filter((line) => !/--help\b/.test(line) && (!READS.test(line) || /--claim\b/.test(line)));

export const readsOf = (calls: BdCall[], command: string): string =>
  calls
    .map(lineOf)
    .filter((line) => line.startsWith(command))
    .join("\n");
