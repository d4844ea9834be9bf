import { statSync } from "node:fs";
import { relative } from "node:path";
import { globSync } from "tinyglobby";
import type { LedgerWriter } from "../ledger/writer.js";

/** The case files of a run, and the files of the project that each imported or used. */
export class Sources {
  readonly #users = new Map<string, Set<string>>();

  constructor(private readonly root: string) {}

  add(path: string, caseFile: string): void {
    for (const file of filesAt(path)) this.#users.set(file, (this.#users.get(file) ?? new Set()).add(caseFile));
  }

  write(ledger: LedgerWriter): void {
    for (const [file, users] of [...this.#users].sort()) {
      const path = relative(this.root, file);
      // A file from elsewhere has no name that would mean anything on another machine.
      if (path.startsWith("../")) continue;
      const executable = (statSync(file).mode & 0o100) !== 0 || undefined;
      ledger.append({ type: "source", path, content: ledger.putFile(file), executable, usedBy: [...users].sort() });
    }
  }
}

export function filesAt(path: string): string[] {
  const stats = statSync(path, { throwIfNoEntry: false });
  if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
  return globSync("**", { cwd: path, dot: true, absolute: true, ignore: ["**/.git/**"] }).sort();
}
