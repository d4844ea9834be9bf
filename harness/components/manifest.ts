import { z } from "zod";
import { type Content, fingerprint } from "./content.js";
import { jsonContent, parseJson } from "./json.js";
import { compare } from "./paths.js";
import { quote, type Reporter } from "./problems.js";
import { validate } from "./source/schema.js";
import { outputFolders } from "./targets/table.js";

export const MANIFEST = "assay.manifest.json";

/** What the last build made. A build removes only the files and registry entries that are listed here. */
export interface BuildManifest {
  /** Each file's fingerprint as it was written. */
  files: Map<string, string>;
  /** As `type:id`. */
  entries: Set<string>;
}

const stored = z.object({
  format: z.literal(1, "this version of assay reads format 1"),
  files: z.record(z.string(), z.string()),
  entries: z.array(z.string()),
});
const remedy = "Restore it from git, or delete it and build again.";

export function readManifest(content: Content | undefined, report: Reporter): BuildManifest {
  const json = content && parseJson(content, report, remedy);
  const manifest = json && validate(stored, json.value, { lineOf: json.lineOf, report, remedy });
  const files = new Map(Object.entries(manifest?.files ?? {}));
  for (const path of [...files.keys()].filter((listed) => !isOutputPath(listed))) {
    const message = `${quote(path)} leaves the project's output folders, so no build made it. Remove this line.`;
    report.error(message, json?.lineOf("files", path));
    files.delete(path);
  }
  return { files, entries: new Set(manifest?.entries) };
}

export const manifestContent = ({ files, entries }: BuildManifest): Content =>
  jsonContent({
    format: 1,
    files: Object.fromEntries([...files].sort(([a], [b]) => compare(a, b))),
    entries: [...entries].sort(compare),
  });

export const isUnedited = (manifest: BuildManifest, path: string, content: Content): boolean =>
  manifest.files.get(path) === fingerprint(content);

const isOutputPath = (path: string) =>
  outputFolders.some((folder) => path.startsWith(`${folder}/`)) &&
  !path.includes("\0") &&
  path.split(/[/\\]/).every((segment) => !["", ".", ".."].includes(segment));
