import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Project } from "../../driver/project.js";
import { CONFIG_FILE } from "../../driver/project-state.js";
import { onStatus } from "../../hosts/errors.js";
import type { Line } from "../../hosts/features.js";
import type { Offered } from "../../record/seen.js";
import { homeFiles, homeSetting } from "../../record/user-home.js";
import { defineScenario } from "../scenario.js";

/** Gives the shared project's user keys and global settings, and notes which of them the host has after start-up. */
export default defineScenario({
  name: "the user's config",
  when: "start",
  hasBaseline: true,
  setting: ({ line }) => homeSetting(line as Line),
  play: ({ project, fixtures }) => offeredIn(project, fixtures.cell.line as Line),
});

export async function offeredIn(project: Project, line: Line): Promise<Offered> {
  const namesOf = (parts: { name: string }[]) => parts.map(({ name }) => name);
  const [commands, agents, mcpServers, models, signInMethods, stored] = await Promise.all([
    project.commands().then(namesOf),
    project.agents().then(namesOf),
    project.mcpServers(),
    project.models().catch(onStatus(500, undefined)),
    project.signInMethods(),
    // A store that cannot be read has lost its entries.
    project.credentials().then(Object.keys, () => []),
  ]);
  const projectConfig = textOf(join(project.directory, CONFIG_FILE));
  return { commands, agents, mcpServers, models, signInMethods, stored, files: filesIn(project, line), projectConfig };
}

export const filesIn = ({ home }: Project, line: Line): Offered["files"] =>
  Object.fromEntries(Object.keys(homeFiles(line)).map((path) => [path, textOf(join(home, path))]));

const textOf = (path: string): string | undefined => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
