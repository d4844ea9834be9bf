// Rewrites the tables in reports/host-contracts.md from a run of cases/hosts: node scripts/contracts.mjs <ledger> [page]
import { readFileSync, writeFileSync } from "node:fs";
import semver from "semver";
import { openLedger } from "../dist/harness/ledger/read.js";
import { summarize } from "../dist/harness/ledger/summary.js";

const MARK = "<!-- The rest of this page is written by scripts/contracts.mjs. -->";
const WORDS = { passed: "holds", "known-failure": "**does not hold**", "not-applicable": "n/a" };

const [path, page = new URL("../reports/host-contracts.md", import.meta.url)] = process.argv.slice(2);
try {
  if (!path) throw new Error("Name a ledger: node scripts/contracts.mjs ledgers/run-0001");
  const ledger = await openLedger(path);
  const summary = await summarize(ledger).finally(() => ledger.close());
  const results = summary.results.filter(({ suite, host }) => suite === "hosts" && host);
  if (!summary.sealed || summary.problems.length > 0 || results.length === 0) {
    throw new Error(`${path} is not a sealed, sound run of the suite "hosts". Run \`assay run cases/hosts\` first.`);
  }
  const [introduction] = readFileSync(page, "utf8").split(MARK);
  writeFileSync(page, `${introduction}${MARK}\n\n${render(summary, results).join("\n\n")}\n`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 2;
}

function render({ run, head }, results) {
  const hosts = semver.sort(distinct(results.map(({ host }) => host)));
  const byHost = (some, describe) => hosts.map((host) => describe(some.filter((result) => result.host === host)));
  const groups = distinct(results.flatMap(({ proves }) => proves))
    .sort((one, other) => one.localeCompare(other, "en", { numeric: true }))
    .map((id) => [
      id,
      run.requirements.find((each) => each.id === id)?.text,
      results.filter(({ proves }) => proves.includes(id)),
    ]);
  groups.push(["Other cases", "Behaviour outside the contracts.", results.filter(({ proves }) => !proves.length)]);
  const caseTable = (some) =>
    table(
      ["Case", ...hosts],
      distinct(some.map((result) => result.case))
        .sort()
        .map((title) => [
          title,
          ...byHost(
            some.filter((result) => result.case === title),
            outcomes,
          ),
        ]),
    );
  const known = results.flatMap((result) =>
    (result.knownFailures ?? []).map((entry) => ({ ...entry, host: result.host })),
  );
  const seenOn = (title) =>
    semver.sort(distinct(known.filter((entry) => entry.case === title).map(({ host }) => host)));
  return [
    `From the ledger with the head \`${head}\`.`,
    "## By contract",
    table(
      ["Contract", "", ...hosts],
      [...groups, ["All", "", results]].map(([id, sentence, some]) => [id, sentence, ...byHost(some, tally)]),
    ),
    "## Known failures",
    table(
      ["Case", "Seen on", "Why"],
      [
        ...new Map(known.map(({ case: title, reason }) => [title, [title, seenOn(title).join(", "), reason]])).values(),
      ].sort(),
    ),
    "## By case",
    ...groups.flatMap(([id, , some]) => [`### ${id}`, caseTable(some)]),
  ];
}

function outcomes(results) {
  return distinct(results.map(({ outcome }) => WORDS[outcome] ?? `**${outcome}**`)).join(", ") || "not run";
}

function tally(results) {
  const judged = results.filter(({ outcome }) => outcome !== "not-applicable");
  const held = judged.filter(({ outcome }) => outcome === "passed").length;
  if (judged.length === 0) return outcomes(results);
  return held === judged.length ? `${held} of ${held}` : `**${held} of ${judged.length}**`;
}

function table(head, rows) {
  const line = (cells) => `| ${cells.map((cell) => String(cell).replace(/[|<]/g, "\\$&")).join(" | ")} |`;
  return [line(head), line(head.map(() => "---")), ...rows.map(line)].join("\n");
}

function distinct(values) {
  return [...new Set(values)];
}
