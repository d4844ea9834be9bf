import { z } from "zod";
import type { Content } from "../content.js";
import { type JsonFile, parseJson } from "../json.js";
import { compare } from "../paths.js";
import type { Reporter } from "../problems.js";
import { allKinds, kinds } from "../source/kinds.js";
import type { Component } from "../source/load.js";
import { validate } from "../source/schema.js";
import type { BuiltFile } from "../targets/emit.js";

export const REGISTRY = "registry.json";

const names = z.array(z.string()).optional();
const entry = z.looseObject({ id: z.string(), path: z.string().optional(), aliases: names, dependencies: names });
const document = z.looseObject({
  components: z.record(z.string(), z.array(entry)).optional(),
  profiles: z.record(z.string(), z.looseObject({ components: names })).optional(),
});

export type RegistryEntry = z.infer<typeof entry>;
/** In the format of OpenAgentsControl. Whatever else it holds is carried along. */
export type Registry = z.infer<typeof document>;

export interface StoredRegistry extends Pick<JsonFile, "lineOf"> {
  registry: Registry;
}

/** The `type` of the entries in a section: `agents` holds `agent`, and `config` holds `config`. */
export const typeOfSection = (section: string): string => section.replace(/s$/, "");

export const referenceTo = ({ oac }: Component): string => `${oac.type}:${oac.id}`;

export function readRegistry(content: Content | undefined, report: Reporter): StoredRegistry {
  const remedy = "Fix the file, or delete it if it holds no entry or profile of your own.";
  const json = content && parseJson(content, report, remedy);
  if (json && validate(document, json.value, { lineOf: json.lineOf, report, remedy })) {
    if (json.hasComments) report.warn("A build writes this file as plain JSON, without its comments.");
    // The file's own value, because the schema's copy has its keys in another order.
    return { registry: json.value as Registry, lineOf: json.lineOf };
  }
  return { registry: { schema_version: "2.0.0", components: {}, profiles: {} }, lineOf: () => 1 };
}

/** The stored registry, with the sources' entries in place of those that `isOurs` claims as `type:id`. */
export function deriveRegistry(
  stored: Registry,
  outputs: BuiltFile[],
  isOurs: (reference: string) => boolean,
): Registry {
  // Every section is always there, so that the file shows no trace of what earlier builds held.
  const sections = new Map<string, RegistryEntry[]>(
    allKinds.flatMap((kind) => kinds[kind].types.map((type) => [`${type}s`, []])),
  );
  for (const [section, entries] of Object.entries(stored.components ?? {})) {
    const carried = entries.filter(({ id }) => !isOurs(`${typeOfSection(section)}:${id}`));
    sections.set(section, carried);
  }
  const paths = new Map<Component, string>();
  for (const { component, path } of outputs) if (!paths.has(component)) paths.set(component, path);
  for (const [component, path] of [...paths].sort(([a], [b]) => compare(referenceTo(a), referenceTo(b)))) {
    sections.get(`${component.oac.type}s`)?.push(entryOf(component, path));
  }
  return { ...stored, components: Object.fromEntries(sections) };
}

function entryOf({ oac, frontmatter, companions, path: below }: Component, path: string): RegistryEntry {
  const folder = path.slice(0, -below.length);
  const { description } = frontmatter.data;
  return {
    id: oac.id,
    name: oac.name,
    type: oac.type,
    path,
    version: oac.version,
    description: typeof description === "string" ? description : undefined,
    author: oac.author,
    tags: oac.tags,
    aliases: oac.aliases.length > 0 ? oac.aliases : undefined,
    dependencies: oac.dependencies,
    category: oac.category,
    files: companions.size > 0 ? [path, ...[...companions.keys()].map((other) => folder + other)] : undefined,
  };
}
