import { join } from "node:path";
import type { Command } from "./content.js";
import { element, inertJson } from "./context/elements.js";
import type { Core } from "./core.js";
import { skillFolder, skillName, skillPath } from "./skill.js";
import { collectStatus } from "./status.js";

const rules = `Rules:
- This invocation is the request: carry it out, and ask only for input that is missing. Stay in its scope.
- Respect Beads holds and permission denials. Never work around one.
- Use the typed Beads operations where they exist, and \`bd\` in the shell otherwise.
- Typed writes carry your actor. Pass it as \`--actor\` on every write in the shell.
- Report a failed, partial or uncertain result as just that.
- Load the \`${skillName}\` skill, or say that it is unreachable.`;

/** The prompt that a command sends. The user's text comes last, and is never interpreted. */
export async function commandPrompt(core: Core, command: Command, session: string, text: string): Promise<string> {
  core.unloaded.throwIfAborted();
  const paths = [`Skill: ${skillPath}`, ...(command.page ? [`Page: ${join(skillFolder, command.page)}`] : [])];
  const parts = [command.purpose, rules, paths.join("\n")];
  if (command.name === "oc-beads:status") {
    parts.push(element("beads-status", inertJson(await collectStatus(core, session), 2)));
  }
  parts.push(text === "" ? "The user added no text." : `The user's text:\n${text}`);
  return parts.join("\n\n");
}

export function noteCommandCollision(core: Core, name: string): void {
  core.log.once("command-collision", `${name} is also defined elsewhere. The host's order decides which one runs.`);
}
