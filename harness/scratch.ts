import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onExit } from "signal-exit";

/** Gives `use` a new temporary folder, which is removed when `use` ends or the process does. */
export async function withScratchFolder<Value>(
  name: string,
  use: (folder: string) => Promise<Value>,
  parent = tmpdir(),
): Promise<Value> {
  const folder = realpathSync(mkdtempSync(join(parent, `assay-${name}-`)));
  const remove = () => rmSync(folder, { recursive: true, force: true });
  const forget = onExit(remove);
  try {
    return await use(folder);
  } finally {
    forget();
    remove();
  }
}
