import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { Line } from "../../hosts/features.js";
import type { AgentInfo, Project } from "../../index.js";
import type { Item } from "../proof/inventory.js";
import { lacks } from "./findings.js";

/** An item with what the host lists for it. */
export type Found = Item & { name: string; description?: string; agent?: AgentInfo };

/** Sorts the items into those that the host lists and those that it does not. */
export async function discover(
  project: Project,
  line: Line,
  items: Item[],
): Promise<{ found: Found[]; missing: Item[] }> {
  const [agents, commands, skills] = await Promise.all([project.agents(), project.commands(), project.skills()]);
  const find = (item: Item): Found | undefined => {
    const isNamed = ({ name }: { name: string }) => name === item.names[line];
    // Of two skills with one name the host keeps either, which harms nothing only if one is a copy of the other.
    const skill = () =>
      skills.find(({ path }) => isSameFile(path, join(project.directory, item.loadedFrom))) ??
      skills.find(
        (other) =>
          isNamed(other) && other.description === item.fields.description && !lacks(other.content, item.excerpts),
      );
    const agent = item.kind === "agent" ? agents.find(isNamed) : undefined;
    const listed = { agent: () => agent, command: () => commands.find(isNamed), skill }[item.kind]();
    return listed && { ...item, name: listed.name, description: listed.description, agent };
  };
  const results = items.map(find);
  return { found: results.filter((each) => each !== undefined), missing: items.filter((_, index) => !results[index]) };
}

const isSameFile = (a: string, b: string) => existsSync(a) && existsSync(b) && realpathSync(a) === realpathSync(b);
