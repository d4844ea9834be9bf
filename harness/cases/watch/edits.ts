import { once } from "node:events";
import { fstatSync, type Stats, statSync } from "node:fs";
import { relative } from "node:path";
import { type FSWatcher, watch } from "chokidar";

/** Editors save in several steps, and chokidar drops a change that follows another within 50 ms. */
const QUIET_MS = 60;

const IGNORED = /(^|\/)(node_modules|\.git|ledgers|coverage)(\/|$)|\.(tsbuildinfo|sw[a-p]|tmp)$|~$/;

/** Collects the paths that are saved, added or deleted beneath some folders. */
export class Edits {
  readonly #watchers = new Map<string, FSWatcher>();
  #paths = new Set<string>();
  #timer?: NodeJS.Timeout;

  constructor(
    private readonly onEdits: () => void,
    private readonly onError: (error: unknown) => void,
  ) {}

  get isEmpty(): boolean {
    return this.#paths.size === 0;
  }

  /** Returns once edits are seen. */
  async watch(folder: string): Promise<void> {
    if ([...this.#watchers.keys()].some((watched) => `${folder}/`.startsWith(`${watched}/`))) return;
    const ignored = (path: string, stats?: Stats): boolean =>
      IGNORED.test(relative(folder, path)) || (stats !== undefined && !stats.isFile() && !stats.isDirectory());
    const watcher = watch(folder, { ignoreInitial: true, ignored, followSymlinks: false, atomic: false });
    this.#watchers.set(folder, watcher);
    for (const event of ["add", "change", "unlink"] as const) watcher.on(event, (path) => this.#note(path));
    watcher.on("error", this.onError);
    await once(watcher, "ready").catch(() => {});
  }

  take(): string[] {
    const paths = [...this.#paths];
    this.#paths = new Set();
    return paths;
  }

  async close(): Promise<void> {
    clearTimeout(this.#timer);
    await Promise.all([...this.#watchers.values()].map((watcher) => watcher.close()));
  }

  #note(path: string): void {
    if (isOwnOutput(path)) return;
    this.#paths.add(path);
    clearTimeout(this.#timer);
    this.#timer = setTimeout(this.onEdits, QUIET_MS);
  }
}

/** As with `assay run --watch > log.txt`, where each round would start the next. */
function isOwnOutput(path: string): boolean {
  const stats = statSync(path, { throwIfNoEntry: false });
  return [1, 2]
    .map((descriptor) => fstatSync(descriptor))
    .some(({ ino, dev }) => ino === stats?.ino && dev === stats.dev);
}
