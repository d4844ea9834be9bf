import { renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { CaseEvent } from "../ledger/events.js";
import type { Binary } from "../provision/types.js";
import { type BdCall, type BdMatch, type BdReply, bdEvent, deferred, matches } from "./calls.js";
import { type Caller, type Listener, listen } from "./listener.js";
import { wrapperScript } from "./wrapper.js";

export interface WatchOptions {
  bd: Binary;
  /** The first folder on the host's PATH. */
  bin: string;
  record(event: CaseEvent): void;
}

/** One call that is kept waiting. */
export interface BdHold {
  reached: Promise<BdCall>;
  release(): void;
}

/** A reply to give in place of running bd, or a function that changes the reply of the real bd, which then does run. */
export type ShimReply = Partial<BdReply> | ((real: BdReply, argv: string[]) => Partial<BdReply>);

interface Shim {
  match: BdMatch;
  reason: string;
  reply: ShimReply | "never";
  left: number;
  reached(call: BdCall): void;
}

interface PendingHold {
  match: BdMatch;
  at: "start" | "output";
  reached(call: BdCall): void;
  released: Promise<void>;
}

/** Puts a `bd` on the host's PATH that runs the real one, and records each call. */
export async function watchBd(options: WatchOptions): Promise<BdWatch> {
  const listener = await listen((caller) => watch.serve(caller));
  const watch: BdWatch = new BdWatch(options, listener);
  watch.install();
  return watch;
}

export class BdWatch {
  /** Every call so far, in the order in which they started. */
  readonly calls: BdCall[] = [];
  /** The reason of each shim that has answered. */
  readonly simulated: string[] = [];
  readonly #options: WatchOptions;
  readonly #listener: Listener;
  #shims: Shim[] = [];
  #holds: PendingHold[] = [];
  #installs = 0;

  constructor(options: WatchOptions, listener: Listener) {
    this.#options = options;
    this.#listener = listener;
  }

  matching(match: BdMatch): BdCall[] {
    return this.calls.filter((call) => matches(match, call.argv));
  }

  /** Returns a function that lists the calls made since this moment. */
  mark(): () => BdCall[] {
    const from = this.calls.length;
    return () => this.calls.slice(from);
  }

  /** The next such call, as it starts. Await its `ended` for the reply. */
  next(match: BdMatch): Promise<BdCall> {
    const { reached, release } = this.hold(match, "start");
    release();
    return reached;
  }

  /** Keeps the next such call waiting: with bd's work done and its output held back, or before bd starts. */
  hold(match: BdMatch, at: "start" | "output" = "output"): BdHold {
    const [reached, released] = [deferred<BdCall>(), deferred()];
    this.#holds.push({ match, at, reached: reached.resolve, released: released.promise });
    return { reached: reached.promise, release: released.resolve };
  }

  /** Answers such calls as the real bd cannot be made to. The case's result then says that it was simulated, and why. */
  shim(match: BdMatch, reason: string, reply: ShimReply | "never", { times = Infinity } = {}): BdHold {
    const reached = deferred<BdCall>();
    const shim: Shim = { match, reason, reply, left: times, reached: reached.resolve };
    this.#shims.unshift(shim);
    const release = (): void => {
      shim.left = 0;
    };
    return { reached: reached.promise, release };
  }

  /** Makes such calls run until they are killed. */
  hang(match: BdMatch, { times = Infinity } = {}): BdHold {
    return this.shim(match, "a bd that hangs", "never", { times });
  }

  /** Takes `bd` off the PATH. */
  remove(): void {
    rmSync(join(this.#options.bin, "bd"), { force: true });
  }

  /** Puts a new executable on the PATH, as an upgrade does. With a version, `bd version` and `bd context` report that one. */
  install(version?: string): void {
    const { bd, bin } = this.#options;
    this.#shims = this.#shims.filter((shim) => shim.match !== VERSION_QUERY);
    if (version !== undefined) {
      const claim = ({ stdout }: BdReply) => ({
        stdout: stdout.replace(/(?<=^bd version |"bd_version": ")[^\s"]+/, version),
      });
      this.shim(VERSION_QUERY, `a bd that says it is ${version}`, claim);
    }
    // The padding gives each executable another size, however coarse the file system's clock is.
    const script = wrapperScript(bd.path, this.#listener.port, this.#listener.token) + "\n".repeat(this.#installs++);
    writeFileSync(join(bin, ".bd"), script, { mode: 0o755 });
    renameSync(join(bin, ".bd"), join(bin, "bd"));
  }

  async close(): Promise<void> {
    this.remove();
    await this.#listener.close();
    await Promise.all(this.calls.map((call) => call.ended));
  }

  /** @internal */
  async serve(caller: Caller): Promise<void> {
    const { argv, cwd, env, ownGroup } = caller;
    const ended = deferred();
    const alongside = this.calls.filter((other) => other.state === "running");
    const start = { argv, cwd, env, ownGroup, alongside, ended: ended.promise };
    const call: BdCall = { ...start, stdout: "", stderr: "", exit: null, state: "running" };
    this.calls.push(call);

    const reply = await Promise.race([this.#reply(call, caller), caller.gone]);
    Object.assign(call, reply ? { ...reply, state: "answered" } : { exit: null, state: "killed" });
    this.#options.record(bdEvent("host", call));
    if (reply) caller.answer(reply);
    ended.resolve();
  }

  async #reply(call: BdCall, caller: Caller): Promise<BdReply | undefined> {
    const holds = this.#holds.filter((hold) => matches(hold.match, call.argv));
    const [before, after] = [holds.filter(({ at }) => at === "start"), holds.find(({ at }) => at === "output")];
    this.#holds = this.#holds.filter((hold) => !before.includes(hold) && hold !== after);
    const shim = this.#takeShim(call);
    await Promise.all(before.map((hold) => waitForRelease(hold, call)));

    let reply: BdReply = { stdout: "", stderr: "", exit: 0 };
    if (shim === undefined || typeof shim === "function") {
      reply = await caller.run();
      if (reply.exit === null) return undefined;
      Object.assign(call, { stdout: reply.stdout, stderr: reply.stderr });
    } else caller.skip();
    if (shim === "never") return caller.gone.then(() => undefined);

    if (after) await waitForRelease(after, call);
    return { ...reply, ...(typeof shim === "function" ? shim(reply, call.argv) : shim) };
  }

  #takeShim(call: BdCall): Shim["reply"] | undefined {
    const shim = this.#shims.find(({ match, left }) => left > 0 && matches(match, call.argv));
    if (!shim) return undefined;
    shim.left -= 1;
    call.shim = shim.reason;
    if (!this.simulated.includes(shim.reason)) this.simulated.push(shim.reason);
    shim.reached(call);
    return shim.reply;
  }
}

const VERSION_QUERY = /^(version|context)\b/;

function waitForRelease(hold: PendingHold, call: BdCall): Promise<void> {
  hold.reached(call);
  return hold.released;
}
