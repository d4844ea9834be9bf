import { posix } from "node:path";
import { type Content, decode } from "../content.js";
import type { Problems } from "../problems.js";
import { type Definition, readDefinition } from "./definition.js";
import { parseFrontmatter } from "./frontmatter.js";
import { allKinds, type Kind, kinds } from "./kinds.js";
import { type Oac, readOac } from "./oac.js";
import type { SourceTree } from "./tree.js";

/** A source: an OpenCode file with an `oac:` block. */
export interface Component extends Definition {
  /** The source's path in the project. */
  file: string;
  oac: Oac;
  /** A skill's other files, by their path below the folder of its kind. */
  companions: Map<string, Content>;
}

/** Reads every source that has no error. The errors of the others go to `problems`. */
export function loadComponents(tree: SourceTree, problems: Problems): Component[] {
  return allKinds.flatMap((kind) => {
    const sources = groupFiles(kind, tree.list(kinds[kind].source), problems);
    return [...sources].flatMap(([file, others]) => load(kind, file, others, tree, problems) ?? []);
  });
}

/** Maps each source to the other files that belong to it. */
function groupFiles(kind: Kind, files: string[], problems: Problems): Map<string, string[]> {
  const isSkill = (file: string) => kind === "skill" && posix.basename(file) === "SKILL.md";
  const sources = new Map<string, string[]>(files.filter(isSkill).map((file) => [file, []]));
  for (const file of files) {
    const report = problems.about(file);
    const owner = kind === "skill" ? findSkillAbove(file, sources) : undefined;
    if (isSkill(file)) {
      if (owner) report.warn(`OpenCode 1.x loads a skill inside another, and 2.x does not. Move it beside ${owner}.`);
    } else if (owner) sources.get(owner)?.push(file);
    else if (!file.endsWith(".md")) {
      if (/\.(md|markdown)$/i.test(file)) report.warn("Only names that end in `.md` are built. Rename this file.");
    } else if (kind === "skill" && posix.dirname(file) !== kinds.skill.source) {
      report.error("This file belongs to no skill. Name it SKILL.md, in capitals, or put a SKILL.md beside it.");
    } else sources.set(file, []);
  }
  return sources;
}

function findSkillAbove(file: string, sources: Map<string, string[]>): string | undefined {
  for (let folder = posix.dirname(file); folder !== "."; folder = posix.dirname(folder)) {
    const skill = `${folder}/SKILL.md`;
    if (skill !== file && sources.has(skill)) return skill;
  }
  return undefined;
}

function load(kind: Kind, file: string, others: string[], tree: SourceTree, problems: Problems): Component | undefined {
  const errorsBefore = problems.errors;
  const report = problems.about(file);
  const below = (path: string) => path.slice(kinds[kind].source.length + 1);
  const text = decode(tree.read(file), report);
  const frontmatter = text === undefined ? undefined : parseFrontmatter(text, report);
  if (!frontmatter) return undefined;
  const definition = readDefinition(kind, below(file), frontmatter, report);
  const oac = readOac(kind, frontmatter, report);
  if (!oac || problems.errors > errorsBefore) return undefined;
  return { ...definition, file, oac, companions: new Map(others.map((other) => [below(other), tree.read(other)])) };
}
