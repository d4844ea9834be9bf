// What the project of an imported history needs, worked out from its actions.

import type { OpenOptions } from "../../driver/options.js";
import { permissionName } from "../../hosts/tool-names.js";
import type { Rule } from "../../hosts/types.js";
import { groupBy } from "../../ledger/cells.js";
import { asText } from "../../text.js";
import { type History, PROJECT, stepsIn, type ToolUse, usesIn } from "../actions.js";
import type { RecordedCommand } from "./shell.js";

const BUILT_IN_AGENT = /^(build|plan|general|explore)$/;
const EFFECTS: Record<string, Rule["effect"]> = { declined: "ask", denied: "deny" };

/** The user's agents and models, and rules under which the same calls are asked about or denied. */
export function settingsOf({ session, actions }: History): Pick<OpenOptions, "agents" | "models" | "permissions"> {
  const chosen = (kind: "agent" | "model"): string[] =>
    [session?.[kind] ?? [], actions.flatMap((action) => (action.kind === kind ? action.name : []))].flat();
  const subagents = actions.flatMap(stepsIn).flatMap((step) => ("subagent" in step ? step.subagent : []));
  const agents = [...chosen("agent"), ...subagents].filter((name) => !BUILT_IN_AGENT.test(name));
  const allowed = ["shell", "edit"].map((tool): Rule => ({ tool, pattern: "*", effect: "allow" }));
  const rules = actions.flatMap(usesIn).flatMap(ruleFor);
  return {
    ...(agents.length > 0 && { agents: Object.fromEntries(agents.map((name) => [name, { mode: "all" }])) }),
    models: Object.fromEntries(chosen("model").map((name) => [name, {}])),
    ...(rules.length > 0 && { permissions: [...allowed, ...rules] }),
  };
}

function ruleFor({ tool, input, recorded }: ToolUse): Rule | [] {
  const effect = EFFECTS[recorded?.status ?? ""];
  if (!effect || tool === "question") return [];
  // Hosts ask about each command of a line by itself.
  const command = typeof input.command === "string" && input.command.split(/[;&|\n]/)[0]?.trim();
  const file = typeof input.path === "string" && `*${input.path.split("/").at(-1)}`;
  // Hosts put a variable or a file in place of `{env:…}` and `{file:…}` in their config.
  const pattern = (command || file || "*").replaceAll(PROJECT, "*").replaceAll("{", "?");
  return { tool: permissionName(tool.replaceAll("{", "_")), pattern, effect };
}

export const commandsOf = ({ actions }: History): RecordedCommand[] =>
  actions.flatMap(usesIn).flatMap(({ tool, input, recorded }) => {
    if (tool !== "shell" || recorded?.status !== "completed") return [];
    return { command: asText(input.command), output: recorded.output, exit: recorded.exit };
  });

/** Whether two plays in one project would disturb each other, by its files or by the order of a command's outputs. */
export function needsOwnProject(history: History): boolean {
  const changesFiles = history.actions.flatMap(usesIn).some(({ tool }) => permissionName(tool) === "edit");
  const commands = [...groupBy(commandsOf(history), ({ command }) => command).values()];
  const varies = commands.some((runs) => new Set(runs.map(({ output, exit }) => `${exit} ${output}`)).size > 1);
  return history.isImported === true && (changesFiles || varies);
}
