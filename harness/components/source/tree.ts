import { readdirSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { usageError } from "../../errors.js";
import { type Content, readContent } from "../content.js";
import { compare, isInside } from "../paths.js";
import type { Problems } from "../problems.js";

const MAX_FILES = 50_000;
const MAX_BYTES = 256 * 1024 * 1024;

// What file managers and editors leave beside a file.
const editorFiles = /^(\.DS_Store|Thumbs\.db|desktop\.ini|\.git|\._.*|\.#.*|\..*\.sw[a-p]|.*~)$/;

/** Reads the sources of one project, within the limits and without leaving it. */
export class SourceTree {
  /** Everything that was read, by its path in the project. */
  readonly files = new Map<string, Content>();
  private entries = 0;
  private bytes = 0;

  constructor(
    private readonly root: string,
    private readonly problems: Problems,
  ) {}

  /** The files below a folder of the project, in a fixed order. */
  list(folder: string): string[] {
    return statSync(join(this.root, folder), { throwIfNoEntry: false }) ? this.visit(folder, []) : [];
  }

  read(file: string): Content {
    this.bytes += statSync(join(this.root, file)).size;
    if (this.bytes > MAX_BYTES) throw tooMuch(`With ${file}, the sources exceed the limit of 256 MiB.`);
    const content = readContent(join(this.root, file));
    this.files.set(file, content);
    return content;
  }

  private visit(path: string, ancestors: string[]): string[] {
    if (++this.entries > MAX_FILES) throw tooMuch("content/ exceeds the limit of 50,000 files and folders.");
    const refuse = (message: string) => {
      this.problems.about(path).error(message);
      return [];
    };
    const real = follow(join(this.root, path));
    if (real === undefined || ancestors.includes(real))
      return refuse("This link leads nowhere, or in a circle. Remove it.");
    if (!isInside(this.root, real)) return refuse("This path leaves the project through a link. Copy it in instead.");
    const stats = statSync(real);
    if (stats.isFile() && ancestors.length > 0) return [path];
    if (!stats.isDirectory()) return refuse("This is not a folder or a source. Move it away.");
    const names = readdirSync(real).filter((name) => !editorFiles.test(name));
    return names.sort(compare).flatMap((name) => this.visit(`${path}/${name}`, [...ancestors, real]));
  }
}

function follow(path: string): string | undefined {
  try {
    return realpathSync.native(path);
  } catch (error) {
    if (["ENOENT", "ELOOP"].includes((error as NodeJS.ErrnoException).code ?? "")) return undefined;
    throw error;
  }
}

const tooMuch = (message: string) => usageError(message, "Move what is not a component out of content/.");
