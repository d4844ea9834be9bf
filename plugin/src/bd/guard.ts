import type { Options } from "../options.js";
import { messageOf } from "../values.js";
import { findVersion, isOlder } from "../versions.js";
import { type Executable, findBd } from "./executable.js";
import { diagnosticOf, type Run, runBd, succeeded, timeouts } from "./run.js";
import { hasLocalStore, readMarker, readWorkspace, type Workspace } from "./workspace.js";

export interface Ready {
  result: "ready";
  version: string;
  executable: Executable;
  workspace: Workspace;
}

export type NotReady =
  | { result: "unavailable"; version?: undefined }
  | { result: "unsupported"; version: string; minimum: string }
  | { result: "uninitialized"; version: string }
  | { result: "probe-failed"; version?: string; probe: string; detail: string }
  | { result: "no-store"; version: string }
  | { result: "migration-pending"; version: string; marker: string | undefined };

export type Verdict = Ready | NotReady;

/** Decides whether the store may be opened, without opening it: a newer bd migrates a store for good on first use. */
export class Guard {
  #known: { stamp: string; version: string } | undefined;
  #ready: Ready | undefined;

  constructor(
    private readonly directory: string,
    private readonly options: Pick<Options, "minimumBd" | "autoMigrate">,
  ) {}

  /** Runs the probes. Rejects only when cancelled, since that says nothing about bd. */
  async check(signal: AbortSignal): Promise<Verdict> {
    const verdict = await this.#decide(signal);
    this.#ready = verdict.result === "ready" ? verdict : undefined;
    return verdict;
  }

  /** Starts no process while bd is the one that gave `earlier`, but looks at the store and its marker afresh. */
  async recheck(signal: AbortSignal, earlier = this.#ready): Promise<Verdict> {
    signal.throwIfAborted();
    const unchanged = earlier !== undefined && earlier.executable.stamp === findBd()?.stamp;
    return unchanged && this.#judge(earlier).result === "ready" ? earlier : this.check(signal);
  }

  async #decide(signal: AbortSignal): Promise<Verdict> {
    signal.throwIfAborted();
    const executable = findBd();
    if (!executable) return { result: "unavailable" };
    const reused = this.#known?.stamp === executable.stamp ? this.#known.version : undefined;
    let version = reused ?? (await this.#askVersion(executable, signal));
    if (typeof version !== "string") return version;

    const run = await this.#probe(executable, ["context", "--json"], signal);
    const workspace = readWorkspace(run, this.directory);
    if (workspace === "none") return { result: "uninitialized", version };
    // A version manager's shim stays the same file while the bd behind it changes.
    if (reused && workspace?.version !== undefined && workspace.version !== reused) {
      version = await this.#askVersion(executable, signal);
      if (typeof version !== "string") return version;
    }
    if (!workspace) return { result: "probe-failed", version, probe: "bd context", detail: diagnosticOf(run) };
    return this.#judge({ result: "ready", version, executable, workspace });
  }

  // A version that is refused is not kept: no second probe would follow to show that it has changed.
  async #askVersion(executable: Executable, signal: AbortSignal): Promise<string | NotReady> {
    this.#known = undefined;
    const run = await this.#probe(executable, ["version"], signal);
    const version = succeeded(run) ? findVersion(run.stdout) : undefined;
    if (!version) return { result: "probe-failed", probe: "bd version", detail: diagnosticOf(run) };
    const minimum = this.options.minimumBd;
    if (isOlder(version, minimum)) return { result: "unsupported", version, minimum };
    this.#known = { stamp: executable.stamp, version };
    return version;
  }

  async #probe(executable: Executable, argv: string[], signal: AbortSignal): Promise<Run> {
    const run = await runBd(executable.path, argv, { cwd: this.directory, timeout: timeouts.probe, signal }).catch(
      (error): Run => ({ end: "exit", code: null, stdout: "", stderr: messageOf(error) }),
    );
    signal.throwIfAborted();
    return run;
  }

  #judge(ready: Ready): Verdict {
    const { workspace, version } = ready;
    if (!hasLocalStore(workspace)) return workspace.embedded ? { result: "no-store", version } : ready;
    if (this.options.autoMigrate) return ready;
    const marker = readMarker(workspace);
    return marker === undefined || isOlder(marker, version) ? { result: "migration-pending", version, marker } : ready;
  }
}
