// A step of the composite action: puts `assay` on PATH, and says what to cache and under which key.
import { appendFileSync, mkdtempSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { packageRoot } from "../../dist/harness/package.js";
import { cacheFolder, loadLock } from "../../dist/harness/provision/index.js";

const { GITHUB_OUTPUT, GITHUB_PATH, RUNNER_TEMP } = process.env;
const bin = mkdtempSync(join(RUNNER_TEMP, "assay-bin-"));
symlinkSync(join(packageRoot, "bin/assay.js"), join(bin, "assay"));
appendFileSync(GITHUB_PATH, `${bin}\n`);
appendFileSync(GITHUB_OUTPUT, `cache=${cacheFolder()}\nlock=${(await loadLock(process.cwd())).digest}\n`);
