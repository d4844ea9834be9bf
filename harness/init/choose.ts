import { mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseConfig } from "../config/load.js";
import { AssayError, ExitCode } from "../errors.js";
import { lineOf } from "../hosts/features.js";
import type { ResultDraft } from "../runner/results.js";
import { type RunRequest, runCases } from "../runner/run.js";
import { type Choice, caseText } from "./templates.js";
import type { Use } from "./uses.js";

interface Trying extends Pick<RunRequest, "progress" | "lock" | "subjects"> {
  suite: { subject: string; hosts: string[]; options?: object };
  project: string | undefined;
}

/** Runs a case for each use, in a scratch folder, and picks the first that passes on every host of each line. */
export async function chooseUses(uses: Use[], trying: Trying): Promise<Choice> {
  const results = await tryUses(uses, trying);
  const passesOn = (lines: number[]) =>
    uses.find((_, at) =>
      results.every((it) => it.case !== `${at}` || !lines.includes(lineOf(it.host ?? "")) || it.outcome === "passed"),
    );
  const lines = [...new Set(trying.suite.hosts.map((host) => lineOf(host)))];
  const common = passesOn(lines);
  if (common && common.kind !== "turn") return [{ use: common, lines }];
  const choice = lines.map((line) => ({ use: passesOn([line]), lines: [line] }));
  if (common && choice.every(({ use }) => use === common)) return [{ use: common, lines }];
  if (choice.every(({ use }) => use)) return choice as Choice;
  const { reason } = results.findLast(({ outcome }) => outcome !== "passed") ?? {};
  throw new AssayError(`No first case passes with this plugin, not even a plain turn: ${reason}`, {
    exitCode: ExitCode.notQualified,
    remedy: "Nothing was written. Mend what `assay check` reports first.",
  });
}

async function tryUses(uses: Use[], { suite, project, ...request }: Trying): Promise<ResultDraft[]> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "assay-init-")));
  const results: ResultDraft[] = [];
  try {
    const cases = uses.map((use, at): [string, Choice] => [`${at}`, [{ use, lines: [] }]]);
    writeFileSync(join(root, "try.case.ts"), caseText(cases, project));
    const config = parseConfig({ suites: { plugin: suite } });
    await runCases({ ...request, command: "run", root, cwd: root, config, onResult: (result) => results.push(result) });
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
  if (results.length === uses.length * suite.hosts.length) return results;
  throw new AssayError("The search for a first case was cut short.", {
    exitCode: ExitCode.undecided,
    remedy: "Nothing was written. Run `assay init` again.",
  });
}
