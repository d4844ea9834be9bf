import { commandPrompt, noteCommandCollision } from "../../commands.js";
import { content } from "../../content.js";
import type { Core } from "../../core.js";
import type { Config, Hooks } from "./api.js";

export interface Commands {
  add(config: Config): void;
  /** Also finds a plugin that replaced a command after `add`. */
  noteCollisions(): void;
  rewrite: Hooks["command.execute.before"];
}

// The host runs !`…` and reads @file in whatever arguments reach a template, unasked, and it appends them to one that
// has no placeholder. No input reaches this position, so the user's text arrives only through `rewrite`.
const templateOf = (name: string) => `The oc-beads plugin writes the prompt of ${name}.$999999`;

export function createCommands(core: Core): Commands {
  let current: Config | undefined;
  const isOwn = (name: string) => current?.command?.[name]?.template === templateOf(name);

  function add(config: Config): void {
    const own = content.commands.map(({ name, description }) => [
      name,
      { template: templateOf(name), description, subtask: false },
    ]);
    // Nested objects of the global configuration are shared between projects, so they are replaced, not changed.
    config.command = { ...Object.fromEntries(own), ...config.command };
    current = config;
    core.features.commands = "registered";
    noteCollisions();
  }

  function noteCollisions(): void {
    if (!current) return;
    for (const { name } of content.commands) if (!isOwn(name)) noteCommandCollision(core, name);
  }

  const rewrite: Commands["rewrite"] = async (input, { parts }) => {
    const command = content.commands.find(({ name }) => name === input.command);
    const part = parts.find(({ type }) => type === "text");
    if (!command || !part || !isOwn(command.name)) return;
    part.text = await commandPrompt(core, command, input.sessionID, input.arguments);
  };

  return { add, noteCollisions, rewrite };
}
