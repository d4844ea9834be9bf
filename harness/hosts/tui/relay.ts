// Runs inside the sandbox: starts a program in a pseudo-terminal, and relays between that and its own streams.
// A pseudo-terminal opened outside could not be the program's controlling terminal, so no resize would reach it.
import { createRequire } from "node:module";
import { createInterface } from "node:readline";
import type * as NodePty from "@lydell/node-pty";

export interface RelaySetup {
  /** The path of node-pty. */
  library: string;
  argv: string[];
  columns: number;
  rows: number;
}

/** One line of the relay's input. */
export type RelayInput = { write: string } | { resize: [columns: number, rows: number] };

const { library, argv, columns, rows }: RelaySetup = JSON.parse(process.argv[2] ?? "");
const { spawn }: typeof NodePty = createRequire(import.meta.url)(library);
const [program = "", ...args] = argv;
const pty = spawn(program, args, { name: "xterm-256color", cols: columns, rows });

pty.onData((data) => process.stdout.write(data));
createInterface({ input: process.stdin }).on("line", (line) => {
  const input: RelayInput = JSON.parse(line);
  if ("write" in input) pty.write(input.write);
  else pty.resize(...input.resize);
});
