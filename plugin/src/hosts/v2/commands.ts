import { commandPrompt, noteCommandCollision } from "../../commands.js";
import { type Command, content } from "../../content.js";
import type { Activation } from "./activation.js";
import { type Invocation, offers } from "./api.js";

export async function registerCommands(activation: Activation): Promise<void> {
  const { ctx, core, keep } = activation;
  if (!offers(ctx, "command.transform", "session.prompt")) return;
  // The host adds the user's commands after every plugin's, so those that exist now are another plugin's.
  for (const { name } of await core.host.commands().catch(() => [])) {
    if (content.commands.some((command) => command.name === name)) noteCommandCollision(core, name);
  }
  await keep(
    ctx.command.transform((editor) => {
      for (const command of content.commands) {
        const { name, description } = command;
        editor.add({ name, description, execute: (invocation) => send(activation, command, invocation) });
      }
    }),
  );
  core.features.commands = "registered";
}

async function send({ ctx, core }: Activation, command: Command, invocation: Invocation): Promise<void> {
  const { sessionID, prompt, delivery } = invocation;
  const text = await commandPrompt(core, command, sessionID, prompt.text);
  core.unloaded.throwIfAborted();
  await ctx.session.prompt({ ...prompt, sessionID, text, delivery });
}
