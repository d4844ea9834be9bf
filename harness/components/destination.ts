import { existsSync, lstatSync, realpathSync, statSync } from "node:fs";
import { join, posix } from "node:path";
import { type Content, readContent } from "./content.js";
import { isInside } from "./paths.js";
import type { Problems } from "./problems.js";

/** Reads what is now at the paths that a build would touch, and refuses those that it must not. */
export class Destination {
  /** Everything that was looked at, by its path in the project. */
  readonly files = new Map<string, Content | undefined>();
  private readonly folders = new Map<string, boolean>([[".", true]]);

  constructor(
    private readonly root: string,
    private readonly problems: Problems,
  ) {}

  read(path: string): Content | undefined {
    if (!this.files.has(path)) this.files.set(path, this.readFile(path));
    return this.files.get(path);
  }

  private readFile(path: string): Content | undefined {
    if (!this.hasFolder(posix.dirname(path))) return undefined;
    const stats = lstatSync(join(this.root, path), { throwIfNoEntry: false });
    if (stats?.isFile()) return readContent(join(this.root, path));
    if (stats) {
      const what = stats.isSymbolicLink() ? "a link, which could leave the project" : "not a file";
      this.problems.about(path).error(`The build owns this path, but it is ${what}. Move it away.`);
    }
    return undefined;
  }

  private hasFolder(folder: string): boolean {
    const answer = this.folders.get(folder) ?? (this.hasFolder(posix.dirname(folder)) && this.inspect(folder));
    this.folders.set(folder, answer);
    return answer;
  }

  private inspect(folder: string): boolean {
    const path = join(this.root, folder);
    if (!lstatSync(path, { throwIfNoEntry: false })) return false;
    const report = this.problems.about(folder);
    const real = existsSync(path) && statSync(path).isDirectory() ? realpathSync.native(path) : undefined;
    if (real === undefined) report.error("The build needs a folder here. Move this away.");
    else if (!isInside(this.root, real)) report.error("This link leaves the project. Replace it with a folder.");
    else if (isInside(join(this.root, "content"), real)) {
      report.error("This link leads into content/, so the build would overwrite its sources. Remove it.");
    } else return true;
    return false;
  }
}
