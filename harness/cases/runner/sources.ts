import { readFileSync, realpathSync, statSync } from "node:fs";
import { join, relative } from "node:path";
import type { Input } from "../../driver/journal.js";
import type { LedgerWriter } from "../../ledger/writer.js";
import { filesAt } from "../reuse/inputs.js";

const PACKAGE_FOLDER = /^.*\/node_modules\/(@[^/]+\/)?[^/]+/;

/** The case files of a run, and the files and packages that each imported or used. */
export class Sources {
  readonly #started = Date.now();
  readonly #imported = new Set<string>();
  /** By path: the case files that use it. */
  readonly #paths = new Map<string, Set<string>>();
  readonly #packages = new Map<string, Set<string>>();

  constructor(private readonly root: string) {}

  addImports(caseFile: string, paths: string[], packages: string[]): void {
    for (const path of paths) {
      this.#imported.add(path);
      addTo(this.#paths, path, caseFile);
    }
    for (const file of packages) addTo(this.#packages, PACKAGE_FOLDER.exec(file)?.[0] ?? file, caseFile);
  }

  addFixture(caseFile: string, path: string): void {
    addTo(this.#paths, path, caseFile);
  }

  /** Of what a case read by itself, the files that a replay needs. Hidden ones, such as `.env`, stay out of the ledger. */
  worthKeeping(reads: Input[]): string[] {
    const realRoot = `${realpathSync(this.root)}/`;
    return reads.flatMap((input) => {
      const [, depth, read = ""] = /^(content|tree):(.*)$/s.exec(input) ?? [];
      // The root may be named through a link, while a read from the working directory has the real path.
      const path = read.startsWith(realRoot) ? join(this.root, read.slice(realRoot.length)) : read;
      const isVisible =
        depth && path !== this.root && !/(^|\/)(\.|node_modules(\/|$))|^ledgers(\/|$)/.test(relative(this.root, path));
      return isVisible && (depth === "tree" || statSync(path, { throwIfNoEntry: false })?.isFile()) ? path : [];
    });
  }

  /** The imported files whose content on disk is no longer the one that was loaded. */
  edited(): string[] {
    const changed = [...this.#imported].filter(
      (path) => (statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? Infinity) > this.#started + 1,
    );
    return changed.map((path) => relative(this.root, path));
  }

  write(ledger: LedgerWriter): void {
    const files = new Map<string, Set<string>>();
    for (const [path, users] of this.#paths) {
      for (const file of filesAt(path)) for (const user of users) addTo(files, file, user);
    }
    for (const [file, users] of [...files].sort()) {
      const path = relative(this.root, file);
      // A file from elsewhere has no name that would mean anything on another machine.
      if (path.startsWith("../")) continue;
      const executable = (statSync(file).mode & 0o100) !== 0 || undefined;
      ledger.append({ type: "source", path, content: ledger.putFile(file), executable, usedBy: [...users].sort() });
    }
    for (const [folder, users] of [...this.#packages].sort()) {
      const { name, version } = JSON.parse(readFileSync(`${folder}/package.json`, "utf8"));
      if (name !== "vitest") ledger.append({ type: "package", name, version, usedBy: [...users].sort() });
    }
  }
}

const addTo = (map: Map<string, Set<string>>, key: string, user: string): unknown =>
  map.set(key, (map.get(key) ?? new Set()).add(user));
