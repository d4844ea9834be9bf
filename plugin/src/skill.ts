import { readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { content } from "./content.js";
import type { Core } from "./core.js";
import { userFolder, writeWhole } from "./paths.js";

export const skillName = "oc-beads";

// A host reads a skill from disk. The single file unpacks its own, and the package's bundle lies at the package's root.
export const skillFolder = content.embedded
  ? join(userFolder("cache"), content.embedded.digest, skillName)
  : join(dirname(fileURLToPath(import.meta.url)), ".opencode", "skills", skillName);
export const skillPath = join(skillFolder, "SKILL.md");

/** The skill's text without its frontmatter, or `undefined` if the installed package lacks any of its files. */
export function loadSkill(core: Core): string | undefined {
  unpackPages();
  const missing = ["SKILL.md", ...content.skill.pages].filter((page) => readPage(page) === "");
  for (const page of missing) {
    core.log.once("skill-unreachable", `${page} is missing or empty, so the skill is withheld. Reinstall oc-beads.`);
  }
  core.features.skill = missing.length > 0 ? `withheld: cannot read ${missing.join(", ")}` : "registered";
  return missing.length > 0 ? undefined : readPage("SKILL.md").replace(/^---\r?\n.*?\n---\s*/s, "");
}

export function noteSkillCollision(core: Core, path: string): void {
  core.log.once("skill-collision", `${path} is also called ${skillName}, and is used in place of the plugin's skill.`);
}

function unpackPages(): void {
  try {
    for (const [page, text] of Object.entries(content.embedded?.files ?? {})) {
      if (readPage(page) !== text.trim()) writeWhole(join(skillFolder, page), text);
    }
  } catch {
    // The caller reports each page that is still missing.
  }
}

function readPage(page: string): string {
  try {
    return readFileSync(join(skillFolder, page), "utf8").trim();
  } catch {
    return "";
  }
}
