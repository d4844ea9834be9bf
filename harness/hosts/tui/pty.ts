import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { packageRoot } from "../../package.js";
import type { Process } from "../../sandbox/processes.js";
import type { Launched, LaunchOptions, Sandbox } from "../../sandbox/sandbox.js";
import type { RelayInput, RelaySetup } from "./relay.js";

/** There is no pseudo-terminal library for this machine. */
export class NoTerminal extends Error {}

export interface Size {
  columns: number;
  rows: number;
}

/** A program in a pseudo-terminal. `launched.stdout` carries all that it writes there. */
export interface Pty {
  launched: Launched;
  send(input: RelayInput): void;
  /** The program and all that it started. */
  processes(): Process[];
}

/** The number of the OSC sequence that follows the program's last output, and holds its exit code. */
export const EXIT_OSC = 7770;

// A shell outlives the program, as a user's does. Otherwise the hang-up would end what the program leaves behind.
// A ctrl+c that comes when the program has left raw mode must not kill it in the middle of its clean-up.
const SHELL = `stty -isig -echo; "$@"; printf "\\033]${EXIT_OSC};%d\\007" $?; while read -r _; do :; done`;
const RELAY = join(packageRoot, "dist/harness/hosts/tui/relay.js");

export function openPty(sandbox: Sandbox, argv: string[], size: Size, options: LaunchOptions): Pty {
  const { library, folders } = findLibrary();
  const setup: RelaySetup = { library, argv: ["/bin/sh", "-c", SHELL, "assay", ...argv], ...size };
  const launched = sandbox.launch([process.execPath, RELAY, JSON.stringify(setup)], { ...options, readable: folders });
  return {
    launched,
    send: (input) => void launched.stdin.write(`${JSON.stringify(input)}\n`),
    processes: () => launched.processes().filter(({ command }) => !command.includes(`]${EXIT_OSC};`)),
  };
}

function findLibrary(): { library: string; folders: string[] } {
  const platform = `${process.platform}-${process.arch}`;
  try {
    const library = createRequire(import.meta.url).resolve("@lydell/node-pty");
    const binary = createRequire(library).resolve(`@lydell/node-pty-${platform}/pty.node`);
    // The folder of the scope holds the link to the binary's package, where the package manager made one.
    return { library, folders: [dirname(dirname(library)), dirname(binary)] };
  } catch {
    throw new NoTerminal(
      `The TUI needs the optional package @lydell/node-pty, which is not installed for ${platform}. ` +
        "Install assay with its optional dependencies.",
    );
  }
}
