import { quote } from "shlex";
import type { Result } from "../ledger/records.js";
import { oneLine } from "./text.js";

/** The command that reruns one result, quoted for the shell. */
export function replayCommand(ledger: string, { case: title, host, bd }: Result): string {
  return command("replay", ledger, title, [...(host ? ["--host", host] : []), ...(bd ? ["--bd", bd] : [])]);
}

export function showCommand(ledger: string, { case: title, host }: Result): string {
  return command("show", ledger, title, host ? ["--host", host] : []);
}

/** The results of the case that a user named: by its title, as written or as printed, or by a part of it. */
export function findCase(results: Result[], name: string): Result[] {
  const exact = results.filter((result) => result.case === name || oneLine(result.case) === name);
  return exact.length > 0 ? exact : results.filter((result) => result.case.toLowerCase().includes(name.toLowerCase()));
}

function command(name: string, ledger: string, title: string, options: string[]): string {
  const words = title.startsWith("-") ? [ledger, ...options, "--", title] : [ledger, title, ...options];
  return ["assay", name, ...words].map((word) => quote(oneLine(word))).join(" ");
}
