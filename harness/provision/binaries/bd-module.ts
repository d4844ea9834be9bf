import { join } from "node:path";
import { execa } from "execa";
import { z } from "zod";
import { AssayError, ExitCode } from "../../errors.js";
import { hashFile } from "../digest.js";
import type { Progress } from "../types.js";
import { Unreachable } from "../unreachable.js";
import { requireIdentity } from "./identify.js";

const MODULE = "github.com/steveyegge/beads";
const PROBE_TIMEOUT_MS = 15_000;
const DOWNLOAD_TIMEOUT_MS = 600_000;

const downloaded = z.object({ Sum: z.string().optional(), Error: z.string().optional() });

/** Builds bd from its Go module, whose hash is checked before anything is compiled and again in the result. */
export async function buildBd(version: string, hash: string, scratch: string, progress: Progress) {
  await requireCompiler(scratch);
  requireHash(version, hash, await moduleHash(version, scratch, progress));
  const step = progress.step(`Building bd ${version} from its Go module, once; a first build takes about 7 minutes`);
  const build = go(scratch)`go install -v -tags=gms_pure_go ${MODULE}/cmd/bd@v${version}`;
  let lines = 0;
  build.stderr.on("data", (chunk: Buffer) => {
    lines += chunk.toString().split("\n").length - 1;
    step.update(`${lines} packages fetched or compiled`);
  });
  const { failed, stderr } = await build.finally(() => step.done());
  if (failed) {
    progress.note(stderr.split("\n").slice(-12).join("\n"));
    throw new Unreachable("the build of its Go module failed");
  }
  const file = join(scratch, "bd");
  const { stdout } = await go(scratch)`go version -m ${file}`;
  requireHash(version, hash, /^\tmod\t\S+\t\S+\t(\S+)/m.exec(stdout)?.[1] ?? "none");
  await requireIdentity("bd", version, file, `The build of bd ${version}`);
  return { file, sha256: await hashFile(file) };
}

/** Downloads the module through Go's own settings, and returns its hash. */
export async function moduleHash(version: string, scratch: string, progress: Progress): Promise<string> {
  const step = progress.step(`Fetching the Go module of bd ${version}`);
  // Go waits on a silent proxy for ever, so a question with a small answer comes first.
  const probe = await go(scratch)({ timeout: PROBE_TIMEOUT_MS })`go list -m -e ${MODULE}@v${version}`;
  const result = probe.timedOut
    ? probe
    : await go(scratch)({ timeout: DOWNLOAD_TIMEOUT_MS })`go mod download -json ${MODULE}@v${version}`;
  step.done();
  if (result.code === "ENOENT") throw new Unreachable("Go is not installed");
  if (result.timedOut) throw new Unreachable("Go's module proxy gave no answer in time");
  const reply = result.stdout ? downloaded.parse(JSON.parse(result.stdout)) : {};
  if (reply.Sum && !reply.Error) return reply.Sum;
  const problem = reply.Error ?? result.stderr;
  if (problem.includes("checksum mismatch")) {
    throw new AssayError(`The Go module of bd ${version} does not match its digest in Go's checksum database.`, {
      exitCode: ExitCode.digestMismatch,
      remedy: "Nothing was built. Ask whoever runs the module proxy (`go env GOPROXY`).",
    });
  }
  if (problem) progress.note(problem);
  throw new Unreachable("its Go module could not be downloaded");
}

// Without cgo the build succeeds, and gives a bd that cannot open an embedded store.
async function requireCompiler(scratch: string): Promise<void> {
  const { failed, stdout } = await go(scratch)`go env CC`;
  if (failed) throw new Unreachable("Go is not installed");
  const compiler = await execa(`${stdout} --version`, { shell: true, reject: false });
  if (compiler.failed) throw new Unreachable("Go has no C compiler to build it with");
}

function requireHash(version: string, expected: string, observed: string): void {
  if (observed === expected) return;
  throw new AssayError(`The Go module of bd ${version} does not match its digest in assay.lock.json.`, {
    exitCode: ExitCode.digestMismatch,
    facts: { expected, observed },
    remedy: "Nothing was kept. Ask whoever runs the module proxy (`go env GOPROXY`) before you pin anew.",
  });
}

const go = (scratch: string) =>
  execa({
    cwd: scratch,
    stdin: "ignore",
    reject: false,
    env: { GOBIN: scratch, GOTMPDIR: scratch, CGO_ENABLED: "1", GOWORK: "off", GIT_TERMINAL_PROMPT: "0" },
  });
