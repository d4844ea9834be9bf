import { statSync } from "node:fs";
import { resolve } from "node:path";
import { prepareSubject } from "../../provision/index.js";
import type { Progress, Subject } from "../../provision/types.js";

/** One subject in watch mode. */
export class WatchedSubject {
  /** Unset until it is built, and again while its build is broken. */
  subject?: Subject;
  /** Its folder or its single file. Unset for an npm spec. */
  readonly path?: string;
  #isEdited = false;

  constructor(
    private readonly spec: string,
    private readonly root: string,
  ) {
    const path = resolve(root, spec);
    this.path = statSync(path, { throwIfNoEntry: false }) && path;
  }

  noteEdits(paths: string[]): void {
    this.#isEdited ||= paths.some((path) => `${path}/`.startsWith(`${this.path}/`));
  }

  /** Builds it if it was edited. Gives whether what it ships has changed. */
  async update(progress: Progress): Promise<boolean> {
    if (this.subject && !this.#isEdited) return false;
    const before = this.subject?.sha256;
    this.#isEdited = false;
    this.subject = undefined;
    this.subject = await prepareSubject(this.spec, { cwd: this.root, progress });
    return this.subject.sha256 !== before;
  }
}
