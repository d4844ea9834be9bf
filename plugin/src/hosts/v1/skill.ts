import { readdir, readFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { content } from "../../content.js";
import type { Core } from "../../core.js";
import { ancestors, isSamePlace, realPathOf } from "../../paths.js";
import { loadSkill, noteSkillCollision, skillFolder, skillName, skillPath } from "../../skill.js";
import type { Config } from "./api.js";

const nameLine = new RegExp(`^["']?name["']?:\\s+(["']?)${skillName}\\1[ \\t]*(?:[ \\t]#.*)?$`, "m");

/** Of two skills with one name 1.x picks either, so the plugin's is left out where the user has one. */
export async function addSkill(core: Core, config: Config): Promise<void> {
  if (loadSkill(core) === undefined) return;
  const paths = config.skills?.paths ?? [];
  const rival = await findRival(skillFolders(core, paths), new Set());
  if (rival) noteSkillCollision(core, rival);
  else config.skills = { ...config.skills, paths: [...paths, skillFolder] };
}

/** 1.x reads its skills once. So the plugin's is always added, and taken out of a request that has no use for it. */
export function removeSkillEntry(system: string): string {
  return system.replace(/^ *<skill>\n.*?<\/skill>\n/gms, (entry) =>
    entry.includes(content.skill.description) ? "" : entry,
  );
}

// The host's list of skills is not to be had while its configuration loads, so these are the folders that it reads.
function skillFolders({ directory, project }: Core, paths: string[]): string[] {
  const { env } = process;
  const isSet = (...names: string[]) =>
    names.some((name) => /^(?:1|true)$/i.test(env[`OPENCODE_DISABLE_${name}`] ?? ""));
  const roots = [homedir(), ...ancestors(directory, project)];
  const configs = [
    join(env.XDG_CONFIG_HOME || join(homedir(), ".config"), "opencode"),
    ...(isSet("PROJECT_CONFIG") ? [homedir()] : roots).map((root) => join(root, ".opencode")),
    ...(env.OPENCODE_CONFIG_DIR ? [env.OPENCODE_CONFIG_DIR] : []),
  ];
  const external = [
    ...(isSet("EXTERNAL_SKILLS") ? [] : [".agents"]),
    ...(isSet("EXTERNAL_SKILLS", "CLAUDE_CODE", "CLAUDE_CODE_SKILLS") ? [] : [".claude"]),
  ];
  return [
    ...configs.flatMap((config) => [join(config, "skill"), join(config, "skills")]),
    ...roots.flatMap((root) => external.map((name) => join(root, name, "skills"))),
    ...paths.map((path) => (path.startsWith("~/") ? join(homedir(), path.slice(2)) : resolve(directory, path))),
  ];
}

async function findRival(folders: string[], seen: Set<string>): Promise<string | undefined> {
  for (const folder of folders) {
    const real = realPathOf(folder);
    if (real === undefined || seen.has(real)) continue;
    seen.add(real);
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const file = join(folder, "SKILL.md");
    if (entries.some(({ name }) => name === "SKILL.md") && (await isRival(file))) return file;
    const inner = entries.filter((entry) => !entry.isFile()).map(({ name }) => join(folder, name));
    const rival = await findRival(inner, seen);
    if (rival) return rival;
  }
  return undefined;
}

async function isRival(file: string): Promise<boolean> {
  const text = await readFile(file, "utf8").catch(() => "");
  const frontmatter = /^\uFEFF?---(.*?)\n---/s.exec(text)?.[1] ?? "";
  return nameLine.test(frontmatter) && !isSamePlace(file, skillPath);
}
