import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseConfig } from "../../config/load.js";
import { AssayError, ExitCode } from "../../errors.js";
import { lineOf } from "../../hosts/features.js";
import { groupBy } from "../../ledger/cells.js";
import { withScratchFolder } from "../../scratch.js";
import type { ResultDraft } from "../runner/results.js";
import { type RunRequest, runCases } from "../runner/run.js";
import type { Candidate } from "./candidates.js";
import { type Case, caseFileText } from "./templates.js";
import type { Skipped } from "./uses.js";

interface Trying extends Pick<RunRequest, "progress" | "lock" | "subjects"> {
  suite: { subject: string; hosts: string[]; options?: object };
}

/** Keeps the candidates that pass with the plugin and fail without it. Where a line has none, `plain` is its case. */
export async function chooseCases(
  candidates: Candidate[],
  plain: Case,
  trying: Trying,
): Promise<{ cases: Case[]; skipped: Skipped[] }> {
  const results = await tryCases([...candidates, plain], trying);
  const lines = [...new Set(results.map(({ host }) => lineOf(host ?? "")))];
  const judge = (at: number, needsPlugin: boolean) => {
    const own = results.filter((result) => result.case === `${at}`);
    const failures = own.filter(({ suite, outcome }) => suite === "plugin" && outcome !== "passed");
    const idle = own.filter(({ suite, outcome }) => needsPlugin && suite === "without" && outcome !== "failed");
    const passing = lines.filter((line) => [...failures, ...idle].every(({ host }) => lineOf(host ?? "") !== line));
    return { passing, reason: failures[0]?.reason };
  };
  const tried = candidates.map((candidate, at) => ({ ...candidate, ...judge(at, true) }));
  const best = [...groupBy(tried, ({ title }) => title).values()].map(
    (same) => same.sort((one, other) => other.passing.length - one.passing.length)[0],
  );
  const fallback = { ...plain, ...judge(candidates.length, false) };
  const isEveryLineCovered = lines.every((line) => best.some(({ passing }) => passing.includes(line)));
  const chosen = [...best, ...(isEveryLineCovered ? [] : [fallback])].filter(({ passing }) => passing.length > 0);
  if (chosen.length === 0) {
    throw new AssayError(`No case passes with this plugin, not even a plain turn: ${fallback.reason}`, {
      exitCode: ExitCode.notQualified,
      remedy: "Nothing was written. Fix what `assay check` reports first.",
    });
  }
  return {
    cases: chosen.map(({ title, body, passing }) => ({
      title,
      body,
      onlyLine: passing.length < lines.length ? passing[0] : undefined,
    })),
    skipped: best
      .filter(({ passing }) => passing.length === 0)
      .map(({ kind, name, reason }) => ({
        kind,
        name,
        why: reason
          ? `The check saw it, but a short case in a new project did not (${reason}). Write one that sets it off.`
          : "Its case does not fail without the plugin.",
      })),
  };
}

function tryCases(cases: Case[], { suite, ...request }: Trying): Promise<ResultDraft[]> {
  return withScratchFolder("init", async (root) => {
    const results: ResultDraft[] = [];
    writeFileSync(join(root, "try.case.ts"), caseFileText(cases.map(({ body }, at) => ({ title: `${at}`, body }))));
    const config = parseConfig({ suites: { plugin: suite, without: { hosts: suite.hosts } } });
    await runCases({ ...request, command: "run", root, cwd: root, config, onResult: (result) => results.push(result) });
    if (results.length === 2 * cases.length * suite.hosts.length) return results;
    throw new AssayError("The run of the new cases was cut short.", {
      exitCode: ExitCode.undecided,
      remedy: "Nothing was written. Run `assay init` again.",
    });
  });
}
