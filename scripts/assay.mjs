// The command line of this checkout, for the scripts beside this file.
import { fileURLToPath } from "node:url";
import { execa } from "execa";

const executable = fileURLToPath(new URL("../bin/assay.js", import.meta.url));

/** Aborting it ends the command that is running, which then cleans up. */
export const interruption = new AbortController();
const node = execa({ cancelSignal: interruption.signal, forceKillAfterDelay: 60_000 });

/** Runs a command on the terminal, and throws unless it exits 0. */
export const assay = (...args) => node(process.execPath, [executable, ...args], { stdio: "inherit" });

/** Gives the JSON document of a command that judges a ledger, whatever the verdict. Its progress goes to the terminal. */
export async function askAssay(...args) {
  const result = await node(process.execPath, [executable, ...args, "--json"], { stderr: "inherit", reject: false });
  const document = result.isTerminated ? {} : JSON.parse(result.stdout || "{}");
  if (!document.verdict) throw result;
  return { ...document, exitCode: result.exitCode };
}

/** Gates a ledger by its own policy. Where bd's releases are turned off, waiting for one of them is no failure. */
export async function passGate(ledger) {
  const gate = await askAssay("gate", ledger);
  const excused = gate.unmet.filter(({ demand }) => demand === "requiredBd" && process.env.ASSAY_BD_RELEASES === "off");
  if (gate.reasons.length === excused.length) return gate;
  const message = [`${gate.verdict}. ${gate.meaning}`, ...gate.reasons.map((reason) => `  - ${reason}`)].join("\n");
  throw Object.assign(new Error(message), { exitCode: gate.exitCode });
}
