import { readFileSync, statSync } from "node:fs";
import { usageError } from "../../errors.js";
import { requireCommit, requireHead, withEvidence } from "../../gate/evidence.js";
import { parseReviewers } from "../../gate/signatures.js";
import { judgeWhole } from "../../gate/verdict.js";
import type { Policy } from "../../ledger/values.js";
import { printJudgement } from "../conclude.js";
import { repeated } from "../options.js";
import type { Register } from "../register.js";

interface Options extends Omit<Policy, "noReuse" | "requiredBd" | "reviewers"> {
  reuse: boolean;
  requireBd?: string[];
  requireSuite?: string[];
  reviewers?: string;
  subject?: string;
  head?: string;
  commit?: string;
  json?: boolean;
}

export const register: Register = (program, exit) => {
  program
    .command("gate")
    .description(
      "Decide whether a ledger is enough for a release. Every declared case and requirement counts, on every version in the config.",
    )
    .argument("<ledger>", "a run's folder, its ledger.jsonl, or a .tgz of the folder")
    .option("--subject <tgz>", "demand that this archive is the one that was tested")
    .option("--head <sha256>", "demand this head")
    .option("--commit <hash>", "demand that the run was made on this commit, with no changes")
    .option("--json", "print one JSON document")
    .optionsGroup("Demands on top of the ledger's own policy:")
    .option("--clean-commit", "the run was made on a commit with no changes")
    .option("--optional-cells", "nothing is blocked, not even what the config marks optional")
    .option("--require-bd <version>", "this optional bd ran (repeats)", repeated)
    .option("--require-suite <name>", "this optional suite ran (repeats)", repeated)
    .option("--pinned-binaries", "every binary is in the lock")
    .option("--sandboxed", "hosts could reach neither the machine's files nor its network")
    .option("--namespace-isolation", "hosts ran in namespaces")
    .option("--no-reuse", "no result was reused from an earlier run")
    .option("--reviewers <file>", "someone in this allowed-signers file accepted the ledger")
    .addHelpText("after", "\nExample:\n  assay gate ledgers/run-0001 --subject my-plugin-1.0.0.tgz --clean-commit")
    .action((path: string, options: Options) => {
      const { subject, head, commit, json = false, reuse, requireBd, requireSuite, reviewers, ...demands } = options;
      const policy = {
        ...demands,
        noReuse: !reuse,
        requiredBd: requireBd,
        requiredSuites: requireSuite,
        reviewers: readReviewers(reviewers),
      };
      return withEvidence(path, ({ ledger, summary, reviews }) => {
        requireHead(summary, head);
        requireCommit(summary, commit);
        const judgement = judgeWhole(summary, { reviews, policy, subject });
        printJudgement(ledger, summary, judgement, { json });
        exit(judgement.exitCode);
      });
    });
};

function readReviewers(file: string | undefined): string[] | undefined {
  if (file === undefined) return undefined;
  const remedy = "Name a file with one reviewer a line: reviewer@example.com ssh-ed25519 AAAA…";
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) throw usageError(`${file} is not a file.`, remedy);
  const lines = [readFileSync(file, "utf8")];
  if (parseReviewers(lines).length === 0) throw usageError(`${file} lists no reviewer.`, remedy);
  return lines;
}
