// A killed run's ledger was never scanned for secrets, so whatever hands it on does that.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { afterEach, expect, test, vi } from "vitest";
import { scanIfUnsealed, withEach, withEvidence } from "../../harness/gate/evidence.js";
import { mergeShards } from "../../harness/ledger/merge.js";
import { isSecretName } from "../../harness/ledger/secrets.js";
import { createRunFolder, LedgerWriter } from "../../harness/ledger/writer.js";
import { assay, runRecord, scratch, writeRun } from "../ledger/fixture.js";
import { executable, folderWith, repository } from "../support/assay.js";

const SECRET = "tk_9f8e7d6c5b4a39281706";
const env = { TICKETS_TOKEN: SECRET };
const killed = (options = {}) => writeRun({ sealed: false, ...options });
const inSubject = () => killed({ subject: gzipSync(`const token = "${SECRET}";`) });
const delta = (text) => ({ kind: "host-event", name: "delta", data: JSON.stringify({ text }) });
const withBlob = (content, record = undefined) =>
  killed({
    edit: (drafts, writer) =>
      ((blob) => [...drafts, ...(record ? [record(blob)] : [])])(writer.putBytes(Buffer.from(content))),
  });

afterEach(() => vi.unstubAllEnvs());

test.each([
  ["the subject demo", inSubject],
  [
    "the file data.txt",
    () => withBlob(btoa(SECRET), (content) => ({ type: "source", path: "data.txt", content, usedBy: [] })),
  ],
  ["the blob", () => withBlob(SECRET)],
  ["in pieces", () => killed({ events: () => [delta(SECRET.slice(0, 9)), delta(SECRET.slice(9))] })],
])("a secret is found: %s", async (place, make) => {
  vi.stubEnv("TICKETS_TOKEN", SECRET);

  await expect(withEvidence(make(), scanIfUnsealed)).rejects.toThrow(place);
});

test("a secret that only the killed run knew is found too", async () => {
  const writer = new LedgerWriter(createRunFolder(scratch()), { secrets: [SECRET] });
  writer.append(runRecord());
  const archive = writer.putBytes(gzipSync(SECRET));
  writer.append({ type: "subject", suites: [], name: "demo", version: "1.0.0", archive, dependencies: null });

  await expect(withEvidence(writer.folder, scanIfUnsealed)).rejects.toThrow("A secret was found in the subject demo.");
});

test("the seal of a merged ledger does not vouch for a shard that had none", async () => {
  const merged = scratch();
  await withEach([inSubject()], (shards) => mergeShards(shards, merged));
  vi.stubEnv("TICKETS_TOKEN", SECRET);

  await expect(withEvidence(merged, scanIfUnsealed)).rejects.toThrow("the subject demo");
});

test.each([
  ["archive", "run.tgz"],
  ["merge", "merged"],
  ["report", "report.html"],
])(
  "%s writes nothing of a ledger with a secret, and says of a clean one that it has no seal",
  async (command, name) => {
    const [refused, written] = [join(scratch(), name), join(scratch(), name)];

    const [dirty, clean] = await Promise.all([
      assay([command, inSubject(), "--out", refused], { env }),
      assay([command, killed(), "--out", written], { env }),
    ]);

    expect([dirty.exitCode, existsSync(refused), clean.exitCode, existsSync(written)]).toEqual([3, false, 0, true]);
    expect(dirty.stderr).toContain("A secret was found in the subject demo.");
    expect(dirty.stderr + dirty.stdout).not.toContain(SECRET);
    expect(clean.stderr).toContain("has no seal");
  },
);

test("the action uploads nothing of such a ledger, and names it to no later step", async () => {
  const killedRun = `#!/bin/sh\n[ "$1" = run ] || exec "${process.execPath}" "${executable}" "$@"\nmkdir ledgers; cp -R "$KILLED" ledgers/run-0001; exit 137`;
  const [project, temporary] = [folderWith({ "bin/assay": killedRun }), folderWith({ output: "" })];

  const { exitCode, stderr } = await execa(process.execPath, [join(repository, "scripts/ci/run.mjs")], {
    cwd: project,
    reject: false,
    env: {
      ...env,
      PATH: join(project, "bin") + delimiter + process.env.PATH,
      KILLED: inSubject(),
      ASSAY_ARGS: "run",
      RUNNER_TEMP: temporary,
      GITHUB_OUTPUT: join(temporary, "output"),
    },
  });

  expect([exitCode, readFileSync(join(temporary, "output"), "utf8")]).toEqual([137, ""]);
  expect(stderr).toContain("A secret was found");
  expect(readdirSync(temporary, { recursive: true }).filter((name) => name.includes("/"))).toEqual([]);
});

test("a secret's name is told from one that only looks like it", () => {
  const secrets = ["GITHUB_TOKEN", "apiKey", "x-api-key", "ASSAY_LIVE_KEY", "DB_PASSWD", "SECRET_2", "AWS_CREDENTIALS"];
  const others = ["PATH", "KEYBOARD", "KEYCLOAK_URL", "TOKENIZERS_PARALLELISM", "SSH_KEY_PATH", "PASSWORD_STORE_DIR"];

  expect([...secrets, ...others].filter(isSecretName)).toEqual(secrets);
});
