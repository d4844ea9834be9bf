import { basename, dirname, relative, resolve, sep } from "node:path";
import { quote } from "shlex";
import { usageError } from "../errors.js";
import { some } from "../gate/words.js";
import { LEDGER_FILE } from "../ledger/layout.js";
import type { Result } from "../ledger/records.js";
import { oneLine } from "./text.js";

/** The command that reruns one result, quoted for the shell. */
export function replayCommand(ledger: string, result: Result): string {
  const { case: title, bd } = result;
  return command("replay", ledger, title, [...placeOptions(result), ...(bd ? ["--bd", bd] : [])]);
}

export function showCommand(ledger: string, result: Result): string {
  return command("show", ledger, result.case, placeOptions(result));
}

/** A command for another machine, where assay is a dependency of the project and the author's folders do not exist. */
export function portableCommand(make: typeof showCommand, ledger: string, result: Result): string {
  return `npx ${make(portablePath(ledger), result)}`;
}

export function portablePath(ledger: string): string {
  const folder = basename(ledger) === LEDGER_FILE ? dirname(ledger) : ledger;
  const inside = relative(".", folder);
  return inside === "" || inside.split(sep)[0] === ".." ? basename(resolve(folder)) : inside;
}
const placeOptions = ({ host, suite, subject, subjects }: Result): string[] => [
  ...(subject || subjects ? ["--suite", suite] : []),
  ...(host ? ["--host", host] : []),
];

/** The results of the case that a user named: by its title, as written or as printed, or by a part of it. */
export function findCase(results: Result[], name: string): Result[] {
  const exact = results.filter((result) => result.case === name || oneLine(result.case) === name);
  return exact.length > 0 ? exact : results.filter((result) => result.case.toLowerCase().includes(name.toLowerCase()));
}

export function ofSuite(results: Result[], suite: string | undefined): Result[] {
  const own = results.filter((result) => suite === undefined || [result.suite, result.subject].includes(suite));
  if (own.length > 0 || suite === undefined) return own;
  const names = some(
    results.map((result) => result.suite),
    12,
  );
  throw usageError(`The ledger has no suite "${oneLine(suite)}".`, oneLine(`Choose from: ${names}.`));
}

function command(name: string, ledger: string, title: string, options: string[]): string {
  const words = title.startsWith("-") ? [ledger, ...options, "--", title] : [ledger, title, ...options];
  return ["assay", name, ...words].map((word) => quote(oneLine(word))).join(" ");
}
