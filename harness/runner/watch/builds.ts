import { readFileSync, statSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { prepareSubject } from "../../provision/index.js";
import type { Progress, Subject } from "../../provision/types.js";

const TYPESCRIPT_SOURCE = /(?<!\.d)\.[mc]?tsx?$/;

/** One subject in watch mode. It tells the author's edits from what the subject's own build writes. */
export class WatchedSubject {
  /** Unset until it is built, and again while its build is broken. */
  subject?: Subject;
  /** Its folder or its single file. Unset for an npm spec. */
  readonly path?: string;
  readonly #edits: string[] = [];
  #lastBuild = { from: 0, to: 0 };
  /** Files that were written during a build, and whose change made no difference to the next. */
  readonly #outputs = new Set<string>();

  constructor(
    private readonly spec: string,
    private readonly root: string,
  ) {
    const path = resolve(root, spec);
    this.path = statSync(path, { throwIfNoEntry: false }) && path;
  }

  noteEdits(paths: string[]): void {
    this.#edits.push(...paths.filter((path) => `${path}/`.startsWith(`${this.path}/`)));
  }

  /** Builds it if it was edited. Gives whether what it ships has changed. */
  async update(progress: Progress): Promise<boolean> {
    if (this.subject && this.#edits.length === 0) return false;
    const suspects = this.#edits.splice(0).filter((path) => this.#wasWrittenInBuild(path));
    const before = this.subject?.sha256;
    this.subject = undefined;
    const from = Date.now();
    try {
      this.subject = await prepareSubject(this.spec, { cwd: this.root, progress });
      return this.subject.sha256 !== before;
    } finally {
      this.#lastBuild = { from, to: Date.now() };
      if (this.subject?.sha256 === before) for (const path of suspects) this.#outputs.add(path);
    }
  }

  isBuildOutput(path: string): boolean {
    return this.#wasWrittenInBuild(path) && (this.#outputs.has(path) || this.#isPacked(path));
  }

  #wasWrittenInBuild(path: string): boolean {
    const changed = changedAt(path);
    // A file's clock is coarser than the process's.
    return !TYPESCRIPT_SOURCE.test(path) && changed >= this.#lastBuild.from - 10 && changed <= this.#lastBuild.to;
  }

  #isPacked(path: string): boolean {
    try {
      const { modules, name, sourceFolder } = this.subject as Required<Subject>;
      return readFileSync(path).equals(readFileSync(join(modules, name, relative(sourceFolder, path))));
    } catch {
      return false;
    }
  }
}

/** For a file that is gone, when its folder changed. */
const changedAt = (path: string): number =>
  statSync(path, { throwIfNoEntry: false })?.ctimeMs ?? changedAt(dirname(path));
