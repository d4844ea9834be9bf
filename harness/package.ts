import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname } from "node:path";

const manifest = createRequire(import.meta.url).resolve("opencode-assay/package.json");

/** The folder of this installation of assay. */
export const packageRoot: string = dirname(manifest);
export const packageVersion: string = JSON.parse(readFileSync(manifest, "utf8")).version;
