import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Sandbox } from "../../sandbox/sandbox.js";

const CLEAR = `const database = new (require("bun:sqlite").Database)(process.env.DATABASE);
database.run("PRAGMA busy_timeout = 5000");
database.run("DELETE FROM kv WHERE key LIKE 'plugin:%'");`;

/** Deletes what plugins keep through `ctx.storage`, in the host's database. The host's own executable is the SQLite client. */
export async function clearStorage(sandbox: Sandbox, executable: string): Promise<boolean> {
  const database = join(sandbox.home, ".local/share/opencode/opencode.db");
  // A key is `plugin:` and the plugin's id in hexadecimal UTF-16.
  const mayHoldKeys = (file: string): boolean =>
    existsSync(file) && /plugin:[\da-f]{4,}:/.test(readFileSync(file, "latin1"));
  if (![database, `${database}-wal`].some(mayHoldKeys)) return true;
  const { exit } = await sandbox.run([executable, "-e", CLEAR], { env: { BUN_BE_BUN: "1", DATABASE: database } });
  return exit === 0;
}
