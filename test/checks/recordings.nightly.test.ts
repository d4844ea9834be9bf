// With ASSAY_RECORD=1 this also stores what it has played, for recordings.test.ts.
import { writeFileSync } from "node:fs";
import { brotliCompressSync, constants } from "node:zlib";
import { test } from "vitest";
import { placeholdersFor } from "../../harness/cases/runner/privacy.js";
import { withCheck } from "../../harness/check/check.js";
import { withCheckRun } from "../../harness/check/run.js";
import { createProgress } from "../../harness/cli/progress.js";
import { scrubber } from "../../harness/ledger/scrub.js";
import { folderWith } from "../support/assay.js";
import { expectItsFailures, pathOf, RECORDED } from "./recorded.js";
import { combined } from "./support.js";

const PACKING = { params: { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 } };

test.each(Object.entries(RECORDED))(
  "a real host still shows what the recording %s holds",
  async (name, [host, fixtures]) => {
    const [cwd, subject] = [folderWith(), combined(fixtures)];
    const played = {};
    await withCheck({ subject, cwd, hosts: [host], progress: createProgress() }, (request) =>
      withCheckRun(request, async (run) => {
        const [context] = await run.declare(request.config);
        played.recordings = await run.checker.play(context);
        played.baseline = (await run.checker.baseline(context)).baseline;
      }),
    );

    if (process.env.ASSAY_RECORD) {
      const scrub = scrubber(
        [],
        placeholdersFor(subject, subject, cwd).filter(([, name]) => name !== "<port>"),
      );
      const text = JSON.stringify(played, (key, value) => (key === "events" ? [] : value));
      writeFileSync(pathOf(name), brotliCompressSync(scrub(text), PACKING));
    }
    expectItsFailures(name, played);
  },
  900_000,
);
