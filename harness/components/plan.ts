import { existsSync, realpathSync, statSync } from "node:fs";
import { join } from "node:path";
import { usageError } from "../errors.js";
import { type Content, fingerprint, sha256 } from "./content.js";
import { Destination } from "./destination.js";
import { jsonContent } from "./json.js";
import { type BuildManifest, isUnedited, MANIFEST, manifestContent, readManifest } from "./manifest.js";
import { compare, fold } from "./paths.js";
import { Problems } from "./problems.js";
import { checkReferences } from "./registry/references.js";
import { deriveRegistry, REGISTRY, readRegistry, referenceTo } from "./registry/registry.js";
import { checkIdentities } from "./source/identities.js";
import { type Component, loadComponents } from "./source/load.js";
import { SourceTree } from "./source/tree.js";
import { type BuiltFile, emitAll } from "./targets/emit.js";

/** A file that is not as a build would leave it. Without `before` it is created; without `after`, removed. */
export interface FileChange {
  path: string;
  before?: Content;
  after?: Content;
  /** Whose `before` is: the last build's, the last build's with edits, or not the build's at all. */
  origin: "built" | "edited" | "foreign";
}

/** All that a build would do, worked out without writing anything. With errors, it has no changes. */
export interface BuildPlan {
  root: string;
  components: Component[];
  outputs: BuiltFile[];
  changes: FileChange[];
  /** Outputs whose source is gone, and which somebody has edited. */
  editedOrphans: string[];
  problems: Problems;
  /** Names this plan: every source, and every target before and after. */
  digest: string;
}

/** The real path of a folder that has components, or once had. */
export function findProject(folder: string): string {
  const remedy = "Name the folder that holds content/agents, content/commands, content/skills or content/context.";
  if (!existsSync(folder) || !statSync(folder).isDirectory()) throw usageError(`${folder} is not a folder.`, remedy);
  const root = realpathSync.native(folder);
  if (["content", MANIFEST].some((name) => existsSync(join(root, name)))) return root;
  throw usageError(`There is no content/ in ${root}.`, remedy);
}

export function planBuild(root: string, { strict = false }: { strict?: boolean } = {}): BuildPlan {
  const problems = new Problems();
  const tree = new SourceTree(root, problems);
  const components = loadComponents(tree, problems);
  checkIdentities(components, problems);
  const outputs = emitAll(components, problems);
  const sourcesAreSound = problems.errors === 0;

  const destination = new Destination(root, problems);
  const manifest = readManifest(destination.read(MANIFEST), problems.about(MANIFEST));
  const stored = readRegistry(destination.read(REGISTRY), problems.about(REGISTRY));
  if (sourcesAreSound && components.length === 0 && !destination.read(MANIFEST)) throw nothingToBuild(root);
  const entries = new Set(components.map(referenceTo));
  const registry = deriveRegistry(stored.registry, outputs, (name) => entries.has(name) || manifest.entries.has(name));
  // While a file is unreadable, every reference to what it defines would look dead.
  if (problems.errors === 0) checkReferences({ registry, stored, components }, { strict, problems });

  const { changes, files, editedOrphans } = compareOutputs(outputs, manifest, destination);
  // The manifest comes last, so a build that is killed half-way is finished by the next.
  const records = { [REGISTRY]: jsonContent(registry), [MANIFEST]: manifestContent({ files, entries }) };
  for (const [path, after] of Object.entries(records)) {
    const before = destination.read(path);
    if (!before || fingerprint(before) !== fingerprint(after)) changes.push({ path, before, after, origin: "built" });
  }
  const digest = digestOf(
    [...tree.files],
    [...destination.files],
    changes.map(({ path, after }) => [path, after]),
  );
  return { root, components, outputs, changes: problems.errors > 0 ? [] : changes, editedOrphans, problems, digest };
}

function compareOutputs(outputs: BuiltFile[], manifest: BuildManifest, destination: Destination) {
  const files = new Map(outputs.map((output) => [output.path, fingerprint(output)]));
  const changes: FileChange[] = [];
  const editedOrphans: string[] = [];
  for (const [path, written] of [...manifest.files].filter(([listed]) => !files.has(listed))) {
    const before = destination.read(path);
    if (before && isUnedited(manifest, path, before)) changes.push({ path, before, origin: "built" });
    else if (before) {
      editedOrphans.push(path);
      files.set(path, written);
    }
  }
  // Where names are folded, a source renamed only in case finds its own orphan here, which is about to go.
  const removed = new Set(changes.map(({ path }) => fold(path)));
  for (const after of outputs.toSorted((a, b) => compare(a.path, b.path))) {
    const { path } = after;
    const before = destination.read(path);
    if (before?.bytes.equals(after.bytes) && before.executable === after.executable && !removed.has(fold(path)))
      continue;
    const harmless = !before || isUnedited(manifest, path, before) || fingerprint(before) === fingerprint(after);
    const origin = manifest.files.has(path) ? "edited" : "foreign";
    changes.push({ path, before, after, origin: harmless ? "built" : origin });
  }
  return { changes, files, editedOrphans };
}

function digestOf(...groups: [string, Content | undefined][][]): string {
  const described = groups.map((files) =>
    files.map(([path, file]) => [path, file && sha256(file.bytes), file?.executable]),
  );
  return sha256(JSON.stringify(described));
}

const nothingToBuild = (root: string) =>
  usageError(
    `There is no source in ${join(root, "content")}.`,
    "Put Markdown files into content/agents, content/commands, content/skills or content/context.",
  );
