import { join } from "node:path";
import type { CellContext } from "../../api/context.js";
import type { Fixtures } from "../../api/fixtures.js";
import { givenLines, recordFigures } from "./figures.js";
import { judgeCache } from "./judges/cache.js";
import { judgeCompaction } from "./judges/compaction.js";
import { judgeLoading } from "./judges/loading.js";
import { judgeNodeImport } from "./judges/node.js";
import { judgeAttempts, judgeRules } from "./judges/permissions.js";
import { judgeSystem } from "./judges/system.js";
import { judgeDroppedTools, judgeTools } from "./judges/tools.js";
import { judgeChanges, judgeLeftovers, judgeOutput } from "./judges/traces.js";
import { judgeRest, judgeTurn } from "./judges/turn.js";
import { list } from "./judges/words.js";
import type { Phase } from "./survey/recording.js";
import { FIRST_PROMPT } from "./survey/scenarios.js";
import { type Survey, startLimitMs } from "./survey/survey.js";
import type { CheckName, Finding } from "./table.js";

interface Row {
  /** The phases of the survey that become this check's evidence. */
  evidence: Phase[];
  /** The last phase that it needs. If the survey halted in or before that one, finding nothing proves nothing. */
  needs: Phase;
  judge(survey: Survey, fixtures: Fixtures, context: CellContext): Finding[] | Promise<Finding[]>;
}

const NOT_INTERRUPTED = "The plugin kept a shell command from starting, so there was no running tool to stop.";

/** How each check reads the survey. */
export const ROWS: Record<CheckName, Row> = {
  loads: {
    evidence: ["start"],
    needs: "start",
    judge(survey, { subject, figure }) {
      const { halted } = survey.subject;
      if (halted?.phase === "start" && halted.overran) return [];
      const findings = judgeLoading(survey.subject, subject);
      if (findings.length === 0) recordFigures(survey, figure);
      return findings;
    },
  },
  "imports under Node": {
    evidence: [],
    needs: "start",
    judge: (_, fixtures, { options }) => judgeNodeImport(fixtures, options),
  },
  starts: {
    evidence: [],
    needs: "start",
    judge: ({ subject: { halted }, baseline }) => {
      if (halted?.phase !== "start") return [];
      const observed = `it was still starting ${Math.round(startLimitMs(baseline) / 1000)} s after a host without the plugin was ready`;
      const mend =
        "Return from set-up at once. Start slow work without awaiting it, and never await the host's own API there.";
      return [{ observed, mend }];
    },
  },
  "keeps the turn": { evidence: ["choice"], needs: "rest", judge: judgeTurn },
  "comes to rest": {
    evidence: ["rest", "stop"],
    needs: "stop",
    judge({ subject }, { blocked }) {
      if (subject.strays.length === 0 && subject.seen.interrupted === false) blocked(NOT_INTERRUPTED);
      return judgeRest(subject.strays);
    },
  },
  "keeps quiet": { evidence: ["end"], needs: "end", judge: judgeOutput },
  "one system message": {
    evidence: ["delegation"],
    needs: "parts",
    judge: ({ subject, baseline }) => judgeSystem(subject.requests, baseline.requests),
  },
  "valid tools": {
    evidence: [],
    needs: "parts",
    judge({ subject, baseline }, { blocked }) {
      const dropped = judgeDroppedTools(subject.output.stderr, baseline.output.stderr);
      const findings = [...dropped, ...judgeTools(subject.requests, baseline.requests)];
      if (findings.length === 0 && subject.seen.interrupted === false) blocked(NOT_INTERRUPTED);
      return findings;
    },
  },
  "respects permissions": {
    evidence: ["permissions"],
    needs: "stop",
    judge(survey, { blocked }) {
      const { attempts = [] } = survey.subject.seen;
      const findings = [...judgeAttempts(attempts), ...judgeRules(survey)];
      const missed = attempts.find(({ outcome }) => outcome === "unreached");
      if (findings.length === 0 && missed) blocked(`The turn ended before its use of ${missed.tool}.`);
      return findings;
    },
  },
  "keeps the cache": {
    evidence: ["talk"],
    needs: "delegation",
    judge: ({ subject, baseline }) =>
      (subject.seen.histories ?? []).flatMap((history, at) => judgeCache(history, baseline.seen.histories?.[at] ?? [])),
  },
  "survives compaction": { evidence: ["compaction"], needs: "compaction", judge: compactionRow },
  "agents and commands work": {
    evidence: ["parts"],
    needs: "parts",
    judge({ subject: { seen } }, { notApplicable }) {
      if (seen.tried?.length === 0) notApplicable("It registers no agent and no command.");
      const broken = (seen.tried ?? []).flatMap(({ title, trouble }) => (trouble ? `${title} ${trouble}` : []));
      const mend = "Name only agents that exist, and leave the model to the user, who may not have your provider.";
      return broken.length > 0 ? [{ observed: list(broken, "; "), mend }] : [];
    },
  },
  "leaves the project alone": {
    evidence: ["changes"],
    needs: "changes",
    judge: (survey, _, { root }) => judgeChanges(survey, join(root, "project")),
  },
  "cleans up": { evidence: ["end"], needs: "end", judge: judgeLeftovers },
};

function compactionRow(survey: Survey, { blocked, notApplicable }: Fixtures): Finding[] {
  const { seen, recording, halted } = survey.subject;
  const usual = survey.baseline.seen;
  if (halted && !seen.afterCompaction) return [];
  const given = givenLines(survey, seen.first, usual.first);
  if (given.length === 0) return notApplicable("It gave the first request no text.");
  if (!seen.afterCompaction) return blocked('The session could not be compacted: see "comes to rest".');
  if (usual.afterCompaction?.text.includes(FIRST_PROMPT)) blocked("This host kept the first turn through compaction.");
  const before = givenLines(survey, seen.histories?.[0]?.at(-1), usual.histories?.[0]?.at(-1));
  const findings = judgeCompaction({ given, before, after: recording.neutral(seen.afterCompaction.text) });
  const requests = [seen.first?.index ?? 0, seen.afterCompaction.index];
  return findings.map((finding) => ({ ...finding, requests }));
}
