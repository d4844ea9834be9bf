// Ledgers for tests, written through the real writer.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { withEvidence } from "../../harness/gate/evidence.js";
import { judgeRun, judgeWhole } from "../../harness/gate/verdict.js";
import { createRunFolder, LedgerWriter } from "../../harness/ledger/writer.js";
import { assay as assayIn, folderWith } from "../support/assay.js";

export const scratch = () => folderWith();

export const assay = (args, { cwd = tmpdir(), ...options } = {}) => assayIn(cwd, args, options);

export const HOSTILE = `<img src=x onerror="document.title='ran'"></script> ]]> a|b \`\`\` *c* [d](e) &amp; 100%\n::error::x\r\n##[error]y \0\x07\x1b[31m\u202e\ud800 'q' $(z)`;

export const cell = (host, bd = null) => ({ host, bd, dialect: "chat" });
export const known = { case: "opens", assertion: "a", reason: "The host lacks it.", acceptedBy: "the maintainers" };
export const lines = (count, word = "line") =>
  Array.from({ length: count }, (_, at) => `${word} ${at} of a long text\n`).join("");

export const request = (index, text, more = {}) => ({
  kind: "request",
  index,
  session: "ses_1",
  purpose: "turn",
  dialect: "chat",
  model: "scripted",
  text,
  raw: JSON.stringify({ text }),
  ...more,
});

export const runRecord = (more = {}) => ({
  type: "run",
  format: 3,
  command: "run",
  startedAt: new Date().toISOString(),
  harness: { version: "0.1.0", commit: null, clean: null },
  project: { commit: "c".repeat(40), clean: true },
  platform: "linux-x64",
  node: "20.19.0",
  isolation: "namespace",
  lock: "1".repeat(64),
  suites: [],
  requirements: [],
  optional: { hosts: [], bd: [] },
  knownFailures: [],
  policy: {},
  ...more,
  selection: { files: [], name: null, shard: null, hosts: [], bd: [], ...more.selection },
});

/**
 * Writes a run that qualifies, unless told otherwise: by default two cases on two hosts. `result` overrides fields of
 * a result, or drops it by returning null; `edit` changes the list of records before they are written.
 */
export function writeRun({
  cases = [
    { case: "opens", proves: ["R-1"] },
    { case: "closes", proves: ["R-2"] },
  ],
  cells = [cell("1.19.5"), cell("2.2.5")],
  ran = cells,
  run = {},
  result = () => ({}),
  events = () => [request(1, lines(600)), { kind: "assertion", matcher: "toBe", held: true }],
  edit = (drafts) => drafts,
  subject = "the archive",
  sealed = true,
} = {}) {
  const writer = new LedgerWriter(createRunFolder(scratch()));
  const place = { suite: "plugin", file: "cases/a.case.ts" };
  const suites = [{ name: place.suite, files: [place.file], cells, optional: false, live: false }];
  const requirements = [...new Set(cases.flatMap((one) => one.proves))].map((id) => ({
    id,
    text: `Says ${id}.`,
    optional: false,
  }));
  const binary = (name, version) => ({
    type: "binary",
    name,
    version,
    origin: "registry",
    pinned: true,
    sha256: "2".repeat(64),
    integrity: null,
  });
  const drafts = [
    runRecord({ suites, requirements, ...run }),
    {
      type: "subject",
      suites: [place.suite],
      name: "demo",
      version: "1.0.0",
      archive: writer.putBytes(Buffer.from(subject)),
      dependencies: null,
    },
    ...ran.flatMap(({ host, bd }) => [binary("opencode", host), ...(bd ? [binary("bd", bd)] : [])]),
    ...ran.map((on) => ({ type: "plan", ...place, ...on, cases: cases.map((one) => ({ needsHost: true, ...one })) })),
  ];
  for (const [index, one] of ran.flatMap((on) => cases.map((each) => ({ ...place, ...on, ...each }))).entries()) {
    const [id, changes] = [`c${index}`, result(one)];
    if (changes === null) continue;
    drafts.push(...events(one, writer).map((event, ms) => ({ type: "event", id, attempt: 1, ms, event })));
    drafts.push({ type: "result", id, ...one, outcome: "passed", reason: null, durationMs: 250, ...changes });
  }
  for (const draft of edit([...drafts, { type: "cleanup", hostsStarted: 2, stragglers: [], survivors: [] }], writer)) {
    writer.append(draft);
  }
  if (sealed) writer.seal();
  return writer.folder;
}

/** For `result`: changes the case "opens" on 2.2.5 alone. */
export const oneResult = (changes) => (one) => (one.case === "opens" && one.host === "2.2.5" ? changes : {});

export const gate = (path, options = {}) =>
  withEvidence(path, ({ summary, reviews }) => judgeWhole(summary, { reviews, ...options }));
export const judged = (path) => withEvidence(path, ({ summary }) => judgeRun(summary));

export function rewrite(file, change) {
  writeFileSync(file, change(readFileSync(file, "utf8")));
}

export function newKey(name, type = "ed25519") {
  const key = join(scratch(), "key");
  execFileSync("ssh-keygen", ["-q", "-t", type, "-N", "", "-C", name, "-f", key]);
  const published = readFileSync(`${key}.pub`, "utf8").trim();
  const fingerprint = execFileSync("ssh-keygen", ["-l", "-f", key], { encoding: "utf8" }).split(" ")[1];
  return { key, published, fingerprint, line: `${name} ${published}` };
}

/** A run with `HOSTILE` wherever users' text can go: a known failure on 1.19.5, a failure on 2.2.5. */
export function hostileRun() {
  const failure = { message: HOSTILE, expected: HOSTILE, observed: HOSTILE, at: `${HOSTILE}:1` };
  const accepted = { case: HOSTILE, assertion: HOSTILE, reason: HOSTILE, acceptedBy: HOSTILE };
  return writeRun({
    cases: [{ case: HOSTILE, proves: [HOSTILE] }],
    result: ({ host }) =>
      host === "2.2.5"
        ? { outcome: "failed", reason: HOSTILE, failure }
        : { outcome: "known-failure", knownFailures: [accepted] },
    events: () => [
      request(1, HOSTILE),
      { kind: "call", session: null, tool: HOSTILE, input: HOSTILE, output: HOSTILE, status: "completed" },
      request(2, `${HOSTILE}\n${HOSTILE}`),
      { kind: "assertion", matcher: "toBe", name: HOSTILE, held: false },
    ],
    edit: (drafts) => drafts.map((draft) => (draft.type === "subject" ? { ...draft, name: HOSTILE } : draft)),
  });
}

/** A run that qualifies, with one of most kinds of weakness. */
export function weakRun() {
  const parts = [
    { kind: "tool", name: "ticket", runs: 4 },
    { kind: "hook", name: "event", runs: 9 },
    { kind: "hook", name: "shell.env", runs: 0, hint: "Pass a variable with --env." },
  ];
  const live = { suite: "live", file: "cases/live.case.ts", ...cell("2.2.5") };
  const asks = { case: "asks a model", proves: [] };
  const special = {
    "opens on 2.2.5": { reusedFrom: "3".repeat(64) },
    "sorts on 1.19.5": { outcome: "known-failure", knownFailures: [{ ...known, case: "sorts" }] },
  };
  return writeRun({
    cases: ["opens", "closes", "sorts"].map((title, at) => ({ case: title, proves: [`R-${at + 1}`] })),
    run: { isolation: "process" },
    result: (one) =>
      one.case === "closes" ? { simulated: ["a bd that hangs"] } : (special[`${one.case} on ${one.host}`] ?? {}),
    events: (one) =>
      one.case === "opens"
        ? [
            { kind: "coverage", parts },
            { kind: "warning", text: "AGENTS.md is sent twice." },
          ]
        : [],
    edit: ([run, ...rest]) => [
      {
        ...run,
        suites: [
          ...run.suites,
          { name: "live", files: [live.file], cells: [cell("2.2.5")], optional: true, live: true },
        ],
      },
      { type: "plan", ...live, cases: [{ ...asks, needsHost: true }] },
      { type: "result", id: "live", ...live, ...asks, outcome: "blocked", reason: "Pass --live.", durationMs: 0 },
      ...rest,
    ],
  });
}
