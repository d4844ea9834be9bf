import { createHash } from "node:crypto";
import { join } from "node:path";
import { list } from "tar";
import { expect, test } from "vitest";
import { withEvidence } from "../../harness/gate/evidence.js";
import { prepareSubject } from "../../harness/provision/index.js";
import { recordProgress } from "../provision/support.js";
import { repository } from "../support/assay.js";

// Files are compared, since another version of npm may compress the same files differently.
function digestFiles(archive) {
  const digests = {};
  const onReadEntry = (entry) => {
    const digest = createHash("sha256");
    entry.on("data", (chunk) => digest.update(chunk));
    entry.on("end", () => Object.assign(digests, { [entry.path]: digest.digest("hex") }));
  };
  list({ file: archive, sync: true, onReadEntry });
  return digests;
}

test("the committed ledger is of the plugin at HEAD", async () => {
  const { name, version, archive } = await prepareSubject("./plugin", { cwd: repository, progress: recordProgress() });

  const tested = await withEvidence(join(repository, `ledgers/${name}-${version}.tgz`), ({ ledger, summary }) =>
    digestFiles(ledger.blobPath(summary.subjects[0].archive.blob)),
  );

  const remedy = "The plugin has changed. Run `npx assay run --fresh`, and then `npm run release:evidence -- <ledger>`";
  expect(Object.keys(tested)).toContain("package/index.js");
  expect(tested, remedy).toEqual(digestFiles(archive));
});
