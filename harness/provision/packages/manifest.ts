import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { usageError } from "../../errors.js";
import { parseJson } from "../json-file.js";

const ranges = z.record(z.string(), z.string()).optional();
const manifest = z.looseObject({
  // The name becomes a path under node_modules.
  name: z.string("it needs a name").regex(/^(@[\w~-][\w.~-]*\/)?[\w~-][\w.~-]*$/, "not a valid package name"),
  version: z.string("it needs a version"),
  dependencies: ranges,
  optionalDependencies: ranges,
  peerDependencies: ranges,
  scripts: z.record(z.string(), z.unknown()).optional().catch(undefined),
});
export type Manifest = z.infer<typeof manifest>;

/** The `package.json` of a folder. `label` names the package to the user. */
export async function readManifest(folder: string, label: string): Promise<Manifest> {
  const text = await readFile(join(folder, "package.json"), "utf8").catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    throw usageError(
      `${label} is not a package: it has no package.json.`,
      "Name the folder that holds the plugin's package.json, the plugin's single file, a .tgz from `npm pack`, or an npm spec.",
    );
  });
  return parseJson(text, manifest, `The package.json of ${label}`, "Fix the file until `npm pack` accepts it.");
}

/** The entries of a `node_modules`, with those of a scope as `@scope/name`. */
export function listPackages(modules: string): string[] {
  return readdirSync(modules).flatMap((entry) =>
    entry.startsWith("@") ? readdirSync(join(modules, entry)).map((name) => `${entry}/${name}`) : [entry],
  );
}
