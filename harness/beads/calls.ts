import type { CaseEvent } from "../ledger/events.js";

/** What bd printed, and how it ended. `exit` is null while it runs, and when it was killed. */
export interface BdReply {
  stdout: string;
  stderr: string;
  exit: number | null;
}

/** One run of `bd` by the host, or by anything that the host started. */
export interface BdCall extends BdReply {
  argv: string[];
  cwd: string;
  /** Its `BD_*` and `BEADS_*` variables. */
  env: Record<string, string>;
  /** Whether it leads a process group of its own. */
  ownGroup: boolean;
  /** The calls that were still running when it started. */
  alongside: BdCall[];
  /** `killed` means that its caller never got the reply, though bd may have done the work. */
  state: "running" | "answered" | "killed";
  /** Settles when it has its reply, or when the last of its processes is gone. */
  ended: Promise<void>;
  /** Why a shim shaped the reply. */
  shim?: string;
}

/** A call's first words (`"dep list"`), a pattern over its arguments joined with spaces, or a test of them. */
export type BdMatch = string | RegExp | ((argv: string[]) => boolean);

export function matches(match: BdMatch, argv: string[]): boolean {
  if (typeof match === "function") return match(argv);
  if (typeof match === "string") return match.split(" ").every((word, index) => argv[index] === word);
  return argv.join(" ").search(match) >= 0;
}

export function bdEvent(by: "case" | "host", call: BdReply & Pick<BdCall, "argv" | "cwd" | "shim">): CaseEvent {
  const { argv, cwd, stdout, stderr, exit, shim } = call;
  return { kind: "bd", by, argv, cwd, stdout, stderr, exit, ...(shim === undefined ? {} : { shim }) };
}

export function deferred<Value = void>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
