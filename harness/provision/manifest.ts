import { readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import { messageOf, usageError } from "../errors.js";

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
  const bytes = await readFile(join(folder, "package.json")).catch((error: NodeJS.ErrnoException) => {
    if (error.code !== "ENOENT") throw error;
    throw usageError(
      `${label} is no package: it has no package.json.`,
      "Name the folder that holds the plugin's package.json, the plugin's single file, a .tgz from `npm pack`, or an npm spec.",
    );
  });
  try {
    return manifest.parse(JSON.parse(new TextDecoder().decode(bytes)));
  } catch (error) {
    const cause =
      error instanceof z.ZodError ? `\n${z.prettifyError(error)}` : ` it is not JSON (${messageOf(error)}).`;
    throw usageError(
      `The package.json of ${label} cannot be used:${cause}`,
      "Fix the file until `npm pack` accepts it.",
    );
  }
}

/** The entries of a `node_modules`, with those of a scope as `@scope/name`. */
export function listPackages(modules: string): string[] {
  return readdirSync(modules).flatMap((entry) =>
    entry.startsWith("@") ? readdirSync(join(modules, entry)).map((name) => `${entry}/${name}`) : [entry],
  );
}
