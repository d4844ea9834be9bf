// Deletes the built files whose source is gone. tsc leaves them, and `assay check` runs every file that it finds.
import { existsSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";

const root = join(import.meta.dirname, "..");
const dist = join(root, "dist");

for (const path of existsSync(dist) ? readdirSync(dist, { recursive: true }) : []) {
  const source = path.replace(/\.(js|d\.ts)$/, ".ts");
  if (source !== path && !existsSync(join(root, source))) rmSync(join(dist, path));
}
