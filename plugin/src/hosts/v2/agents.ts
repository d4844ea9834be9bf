import { askPatterns, isTaskAgent, mustAsk, taskAgents } from "../../agents.js";
import { hasWorkspace } from "../../bd/workspace.js";
import { content } from "../../content.js";
import { withoutUndefined } from "../../values.js";
import type { Activation } from "./activation.js";
import { offers } from "./api.js";

export async function registerAgents({ ctx, core, keep }: Activation): Promise<void> {
  if (!offers(ctx, "agent.transform", "permission.hook")) return;
  const { description, body: system } = content.agent;
  await keep(
    ctx.agent.transform((editor) => {
      if (!hasWorkspace(core.directory)) return;
      for (const { id, model, steps } of taskAgents(core.options)) {
        editor.update(id, (agent) => {
          Object.assign(agent, withoutUndefined({ mode: "subagent", description, system, model, steps }));
          agent.permissions.push(...askPatterns.map((resource) => ({ action: "shell", resource, effect: "ask" })));
        });
      }
    }),
  );
  // The user's top-level rules and saved grants outrank an agent's own, so an allow among them would lift the asks.
  await keep(
    ctx.permission.hook("evaluate", async (request) => {
      if (request.action !== "shell" || request.effect !== "allow" || !request.resources.some(mustAsk)) return;
      const agent = request.agent ?? (await ctx.session.get({ sessionID: request.sessionID })).agent;
      if (isTaskAgent(core.options, agent)) request.effect = "ask";
    }),
  );
  core.features.agents = "registered";
}
