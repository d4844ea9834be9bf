import { matches } from "../../hosts/wildcard.js";
import { compare } from "../paths.js";
import { type Problems, quote } from "../problems.js";
import type { Component } from "../source/load.js";
import { REGISTRY, type Registry, type RegistryEntry, type StoredRegistry, typeOfSection } from "./registry.js";

/** A `type:name` that something needs, and where that is written. */
interface Use {
  reference: string;
  file: string;
  line(): number;
}

/** Reports each reference of a source, a carried entry or a profile that resolves to nothing. */
export function checkReferences(
  { registry, stored, components }: { registry: Registry; stored: StoredRegistry; components: Component[] },
  { strict, problems }: { strict: boolean; problems: Problems },
): void {
  const resolves = createResolver(registry);
  for (const { reference, file, line } of [...usesIn(components), ...usesCarried(stored, registry)]) {
    if (resolves(reference)) continue;
    const message = `The reference ${quote(reference)} is dead: no id, alias or path matches it. Correct or remove it.`;
    problems.about(file)[strict ? "error" : "warn"](message, line());
  }
}

/** A reference names an entry by its id, an alias or its path below its kind's folder, and may hold wildcards. */
export function createResolver(registry: Registry): (reference: string) => boolean {
  const known = Object.entries(registry.components ?? {})
    .flatMap(([section, entries]) => entries.flatMap(namesOf).map((name) => `${typeOfSection(section)}:${name}`))
    .map((name) => name.normalize("NFC"))
    .sort(compare);
  // Only names that start as the reference does are tried, so that the time does not grow with the registry.
  const search = (reference: string) => {
    const [prefix = ""] = reference.split(/[*?]/, 1);
    for (let at = lowerBound(known, prefix); known[at]?.startsWith(prefix); at += 1) {
      if (matches(reference, known[at] ?? "")) return true;
    }
    return false;
  };
  const answers = new Map<string, boolean>();
  return (reference) => {
    const answer = answers.get(reference) ?? search(reference.normalize("NFC"));
    answers.set(reference, answer);
    return answer;
  };
}

function namesOf({ id, aliases = [], path = "" }: RegistryEntry): string[] {
  const below = /^\.opencode\/[^/]+\/(.+?)(\/SKILL)?\.md$/.exec(path)?.[1];
  return [id, ...aliases, ...(below ? [below] : [])];
}

function lowerBound(sorted: string[], value: string): number {
  let [low, high] = [0, sorted.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if ((sorted[middle] ?? "") < value) low = middle + 1;
    else high = middle;
  }
  return low;
}

const usesIn = (components: Component[]): Use[] =>
  components.flatMap(({ oac, file, frontmatter }) =>
    oac.dependencies.map((reference, at) => ({
      reference,
      file,
      line: () => frontmatter.lineOf("oac", "dependencies", at),
    })),
  );

function usesCarried({ registry: stored, lineOf }: StoredRegistry, derived: Registry): Use[] {
  const kept = new Set(Object.values(derived.components ?? {}).flat());
  const uses = (references: string[] | undefined, ...path: PropertyKey[]) =>
    (references ?? []).map((reference, at) => ({ reference, file: REGISTRY, line: () => lineOf(...path, at) }));
  return [
    ...Object.entries(stored.components ?? {}).flatMap(([section, entries]) =>
      entries.flatMap((entry, at) =>
        kept.has(entry) ? uses(entry.dependencies, "components", section, at, "dependencies") : [],
      ),
    ),
    ...Object.entries(stored.profiles ?? {}).flatMap(([name, profile]) =>
      uses(profile.components, "profiles", name, "components"),
    ),
  ];
}
