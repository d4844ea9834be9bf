import { listChanges } from "../../check/profile/releases.js";
import { ExitCode, usageError } from "../../errors.js";
import { type Evidence, withEach, withEvidence } from "../../gate/evidence.js";
import { count } from "../../gate/words.js";
import { differencesBlock } from "../../report/changes.js";
import { compareLedgers } from "../../report/differences.js";
import { compareHosts, type HostPair, newestHosts } from "../../report/hosts.js";
import { changeRows, type PlacedChange, sectionLines } from "../../report/profile.js";
import { list, paragraphs } from "../../report/terminal.js";
import { oneLine } from "../../report/text.js";
import { printJson } from "../conclude.js";
import type { Register } from "../register.js";

interface Options {
  hosts?: string;
  json?: boolean;
}

export const register: Register = (program, exit) => {
  program
    .command("diff")
    .description(
      "Show what changed between two ledgers. That covers inputs, outcomes and what the model was sent. Exits 1 if anything changed.",
    )
    .argument("<before>", "a ledger")
    .argument("[after]", "another ledger")
    .option(
      "--hosts <a,b|newest>",
      "compare two hosts in one ledger, or each line's two newest; exits 1 only if an outcome differs",
    )
    .option("--json", "print one JSON document")
    .addHelpText(
      "after",
      "\nExample:\n  assay diff ledgers/run-0001 ledgers/run-0002\n  assay diff ledgers/run-0003 --hosts 2.1.2,2.2.5",
    )
    .action(async (before: string, after: string | undefined, { hosts, json }: Options) => {
      if (after && !hosts) exit(await withEach([before, after], (both) => diffLedgers(both, json)));
      else if (hosts && !after) exit(await withEvidence(before, (evidence) => diffHosts(evidence, hosts, json)));
      else
        throw usageError("`assay diff` needs two things to compare.", "Name two ledgers, or one ledger and --hosts.");
    });
};

function diffLedgers([before, after]: Evidence[], json = false): ExitCode {
  const differences = compareLedgers(before as Evidence, after as Evidence);
  const pairs = pairProfiles(before as Evidence, after as Evidence);
  const changes = pairs.flatMap(([one, other]) =>
    listChanges([one], [other]).map(
      (change): PlacedChange => ({ subject: other.subject, host: other.host, ...change }),
    ),
  );
  const same = [changes, ...Object.values(differences)].every((found) => found.length === 0);
  const rows = changeRows(changes, new Set(pairs.map(([, { host }]) => host)).size);
  // The changes say in a few lines what the requests of two checks say in hundreds.
  const text = paragraphs([
    rows.length > 0 ? sectionLines({ title: "Changes for users", rows }) : [],
    [differencesBlock(rows.length > 0 ? { ...differences, requests: [] } : differences)].filter(Boolean),
  ]);
  if (json) printJson({ same, ...differences, changes: pairs.length > 0 ? changes : undefined });
  else console.log(same ? "No differences in inputs, outcomes, or what the model was sent." : text);
  return same ? ExitCode.qualified : ExitCode.notQualified;
}

const pairProfiles = (before: Evidence, after: Evidence) =>
  after.summary.profiles.flatMap((other) => {
    const one = before.summary.profiles.find(({ suite, host }) => suite === other.suite && host === other.host);
    return one ? [[one, other] as const] : [];
  });

function diffHosts(evidence: Evidence, hosts: string, json = false): ExitCode {
  const differences = compareHosts(
    evidence,
    hosts === "newest" ? newestHosts(evidence.summary) : [namedHosts(evidence, hosts)],
  );
  const compared = differences.hosts.map((pair) => pair.join(" → ")).join(", ");
  const ending = compared
    ? `opencode ${compared}: ${count(differences.outcomes.length, "outcome differs", "outcomes differ")}.`
    : "No line has a second host to compare.";
  if (json) printJson({ same: differences.outcomes.length + differences.gaps.length === 0, ...differences });
  else
    console.log(
      paragraphs([
        [differencesBlock(differences)].filter(Boolean),
        list("Not judged", differences.gaps),
        [oneLine(ending)],
      ]),
    );
  if (differences.outcomes.length > 0) return ExitCode.notQualified;
  return differences.gaps.length > 0 ? ExitCode.undecided : ExitCode.qualified;
}

function namedHosts({ summary }: Evidence, hosts: string): HostPair {
  const known = [...new Set(summary.results.flatMap(({ host }) => host ?? []))];
  const named = [...new Set(hosts.split(",").map((host) => host.trim()))];
  if (named.length === 2 && named.every((host) => known.includes(host))) return named as HostPair;
  throw usageError(
    `"${hosts}" does not name two hosts of this ledger.`,
    oneLine(`Join two of these with a comma: ${known.join(", ")}.`),
  );
}
