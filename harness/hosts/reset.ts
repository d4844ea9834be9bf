// Puts the files of a warm host back as they were before its first case.

import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { hasInnerLayer } from "../sandbox/namespaces.js";
import { compareSnapshots, type Snapshot, snapshot } from "../sandbox/tree.js";
import type { Host } from "./host.js";

/** What a running host holds open or expects to stay: its database, its log and the libraries that Bun unpacks. */
const IN_USE =
  /^home\/\.local\/share\/opencode\/(opencode\.db(-shm|-wal)?|log\/opencode\.log)$|^tmp\/\.bun-[^/]*\.(node|so|dylib)$/;

/** The folders that a host makes when it starts, and does not make again. */
const MADE_AT_START =
  /^(home\/\.(cache|local|local\/share|local\/state)(\/opencode(\/(bin|log|repos|packages|npm|shell|tool-output))?)?|tmp\/opencode|home\/\.config\/opencode\/\.gitignore)$/;

/** A host may keep in memory what it has read from these, so removing them would not undo them. */
const READ_BY_HOST =
  /^home\/(\.config\/opencode\/((opencode|config|tui|cli)\.jsonc?$|(agent|command|mode|plugin|skill|tool)s?\/)|\.local\/share\/opencode\/auth\.json$|\.opencode\/|\.(claude|agents)\/skills\/)/;

/** Inside a namespace these are private to the host, and lie outside its sandbox's folder. */
const PRIVATE_FOLDERS = ["tmp", "dev/shm"];

export class HostFiles {
  readonly #initial: Snapshot;
  #initialPrivate = new Set<string>();

  /** Made before the host starts, and before any case has written to it. */
  constructor(private readonly host: Host) {
    this.#initial = snapshot(host.sandbox.root, undefined, { folders: true });
  }

  onStarted(): void {
    this.#initialPrivate = new Set(this.#listPrivate());
  }

  /** Gives false where the host cannot be brought back to its first state. */
  async reset(): Promise<boolean> {
    const { root } = this.host.sandbox;
    const added: string[] = [];
    const isSkipped = (path: string): boolean => {
      if (IN_USE.test(path)) return true;
      if (path === "" || this.#initial.has(path) || MADE_AT_START.test(path)) return false;
      added.push(path);
      return true;
    };
    try {
      const changes = compareSnapshots(this.#initial, snapshot(root, isSkipped, { folders: true }));
      if (changes.some(({ path }) => !MADE_AT_START.test(path))) return false;
      if (added.some((path) => READ_BY_HOST.test(path) || READ_BY_HOST.test(`${path}/`))) return false;
      const inPrivate = this.#listPrivate().filter((path) => !this.#initialPrivate.has(path));
      for (const path of [...added.map((each) => join(root, each)), ...inPrivate]) rmSync(path, { recursive: true });
      return await this.host.driver.clearStorage(this.host.sandbox, this.host.binary.path);
    } catch {
      // A case may leave a file that cannot be read or removed.
      return false;
    }
  }

  #listPrivate(): string[] {
    if (!hasInnerLayer(this.host.sandbox.sandboxing.isolation)) return [];
    const folders = PRIVATE_FOLDERS.map((folder) => `/proc/${this.host.pid}/root/${folder}`).filter(existsSync);
    return folders.flatMap((folder) => readdirSync(folder).map((name) => join(folder, name)));
  }
}
