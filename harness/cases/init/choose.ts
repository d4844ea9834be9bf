import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "../../config/load.js";
import { AssayError, ExitCode } from "../../errors.js";
import { lineOf } from "../../hosts/features.js";
import type { Use } from "../../record/case-text.js";
import { withScratchFolder } from "../../scratch.js";
import type { ResultDraft } from "../runner/results.js";
import { type RunRequest, runCases } from "../runner/run.js";
import { type Case, caseFileText, titleOf } from "./templates.js";
import type { Skipped } from "./uses.js";

interface Trying extends Pick<RunRequest, "progress" | "lock" | "subjects"> {
  suite: { subject: string; hosts: string[]; options?: object };
  project: string | undefined;
}

/** Runs a case for each use, and keeps one for each tool and command that passes. With none, a plain turn is the case. */
export async function chooseCases(uses: Use[], trying: Trying): Promise<{ cases: Case[]; skipped: Skipped[] }> {
  const candidates = [...uses, undefined];
  const results = await tryUses(candidates, trying);
  const lines = [...new Set(results.map(({ host }) => lineOf(host ?? "")))];
  const tried = candidates.map((use, at) => {
    const failures = results.filter((result) => result.case === `${at}` && result.outcome !== "passed");
    const passing = lines.filter((line) => failures.every(({ host }) => lineOf(host ?? "") !== line));
    return { use, title: titleOf(use), passing, reason: failures[0]?.reason };
  });
  const best = [...new Set(tried.map(({ title }) => title))].flatMap((title) =>
    tried
      .filter((each) => each.title === title)
      .sort((one, other) => other.passing.length - one.passing.length)
      .slice(0, 1),
  );
  const own = best.filter(({ use, passing }) => use && passing.length > 0);
  const isEveryLineCovered = lines.every((line) => own.some(({ passing }) => passing.includes(line)));
  const chosen = isEveryLineCovered ? own : best.filter(({ passing }) => passing.length > 0);
  if (chosen.length === 0) {
    throw new AssayError(`No case passes with this plugin, not even a plain turn: ${tried.at(-1)?.reason}`, {
      exitCode: ExitCode.notQualified,
      remedy: "Nothing was written. Fix what `assay check` reports first.",
    });
  }
  return {
    cases: chosen.map(({ use, title, passing }) => ({
      use,
      title,
      onlyLine: passing.length < lines.length ? passing[0] : undefined,
    })),
    skipped: best.flatMap(({ use, passing, reason }) =>
      use && passing.length === 0
        ? { kind: use.kind, name: use.name, why: `It worked in the check, but not alone in a new project: ${reason}` }
        : [],
    ),
  };
}

function tryUses(uses: (Use | undefined)[], { suite, project, ...request }: Trying): Promise<ResultDraft[]> {
  return withScratchFolder("init", async (root) => {
    const results: ResultDraft[] = [];
    writeFileSync(
      join(root, "try.case.ts"),
      caseFileText(
        uses.map((use, at) => ({ use, title: `${at}` })),
        project,
      ),
    );
    const config = parseConfig({ suites: { plugin: suite } });
    await runCases({ ...request, command: "run", root, cwd: root, config, onResult: (result) => results.push(result) });
    if (results.length === uses.length * suite.hosts.length) return results;
    throw new AssayError("The run of the new cases was cut short.", {
      exitCode: ExitCode.undecided,
      remedy: "Nothing was written. Run `assay init` again.",
    });
  });
}
