import { AssayError } from "../../errors.js";
import { type Evidence, requireHead, requireSeal, withEvidence } from "../../gate/evidence.js";
import { addReview, type Review } from "../../gate/reviews.js";
import { judgeWhole } from "../../gate/verdict.js";
import { weaknessesOf } from "../../gate/weaknesses.js";
import { some } from "../../gate/words.js";
import { packFolder } from "../../ledger/archive.js";
import { list, paragraphs } from "../../report/terminal.js";
import { oneLine } from "../../report/text.js";
import { groupKnownFailures, WEAKNESSES, weaknessText } from "../../report/verdict.js";
import { printJson } from "../conclude.js";
import type { Register } from "../register.js";

interface Options {
  key: string;
  note?: string;
  reject?: boolean;
  head?: string;
  json?: boolean;
}

export const register: Register = (program) => {
  program
    .command("accept")
    .description("Sign a review of a ledger with your SSH key.")
    .argument(
      "<ledger>",
      "a run's folder, its ledger.jsonl, or a .tgz, which is then written anew with the review in it",
    )
    .requiredOption("--key <file>", "your private SSH key, or the public key of one that ssh-agent holds")
    .option("--note <text>", "what you looked at, or why you reject it")
    .option("--reject", "record a rejection, which no later acceptance removes")
    .option("--head <sha256>", "sign only if this is the head, such as the one in the report that you read")
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      "\nExample:\n  assay accept ledgers/run-0001 --key ~/.ssh/id_ed25519 --note 'Read the limitations.'",
    )
    .action((path: string, options: Options) =>
      withEvidence(path, (evidence) => {
        const review = signReview(evidence, options);
        if (options.json) printJson({ file: review.file, key: review.key, ...review.statement });
        else console.log(describe(review, evidence));
      }),
    );
};

function signReview({ ledger, summary }: Evidence, { key, note = "", reject, head }: Options): Review {
  requireSeal(summary);
  requireHead(summary, head);
  const { verdict, meaning, exitCode, reasons, limitations, unproven } = judgeWhole(summary, { evidenceOnly: true });
  if (verdict !== "qualified" && !reject) {
    throw new AssayError(`The ledger is ${verdict}, so it cannot be accepted. ${meaning}`, {
      exitCode,
      facts: { because: oneLine(some(reasons, 3)) },
      remedy: "`assay gate` lists every reason. To record a rejection, add --reject.",
    });
  }
  const subjects = summary.subjects.map(({ name, version, archive }) => ({ name, version, sha256: archive.blob }));
  const decision = reject ? "rejected" : "accepted";
  const review = addReview(
    ledger.folder,
    { decision, head: summary.head, subjects, verdict, meaning, limitations, unproven, note },
    key,
  );
  if (ledger.unpacked) packFolder(ledger.unpacked, ledger.path);
  return review;
}

function describe({ file, key, statement }: Review, { ledger, summary, reviews }: Evidence): string {
  const rejections = reviews.filter((review) => review.statement.decision === "rejected");
  return paragraphs([
    ...groupKnownFailures(statement.limitations).map(([title, own]) =>
      list(
        title,
        own.map((known) => `"${known.case}": ${known.reason}`),
      ),
    ),
    list(WEAKNESSES, weaknessesOf(summary, "gate").map(weaknessText)),
    list(
      "Earlier rejections, which stand",
      rejections.map((review) => `${review.key}: ${review.statement.note}`),
    ),
    [
      `${statement.decision}  by ${key}`,
      ...statement.subjects.map(({ name, version, sha256 }) => `subject   ${name} ${version}, ${sha256}`),
      `verdict   ${statement.verdict}. ${statement.meaning}`,
      `head      ${statement.head}`,
      `review    ${file} in ${ledger.path}`,
    ].map(oneLine),
  ]);
}
