import { isDeepStrictEqual } from "node:util";
import { hasWorkspace } from "../../bd/workspace.js";
import { type Caller, callOperation } from "../../operations/call.js";
import { descriptions, namespaceDescription } from "../../operations/descriptions.js";
import { inputs, type Operation, operations } from "../../operations/inputs.js";
import { outputs } from "../../operations/outputs.js";
import { isObject } from "../../values.js";
import type { Activation } from "./activation.js";
import { type Context, offers, type PermissionRequest, type Tool, type ToolContext } from "./api.js";

export async function registerTools(activation: Activation): Promise<void> {
  const { ctx, core, keep } = activation;
  if (!core.options.typedOperations || !offers(ctx, "tool.transform", "permission.assert", "session.get")) return;
  const tools = operations.map((operation) => toolOf(activation, operation));
  await keep(
    ctx.tool.transform((editor) => {
      if (!hasWorkspace(core.directory)) return;
      editor.namespace({ name: "beads", description: namespaceDescription });
      for (const tool of tools) editor.add(tool);
    }),
  );
  core.features.typedOperations = "registered";
}

function toolOf(activation: Activation, operation: Operation): Tool {
  return {
    name: operation,
    description: descriptions[operation],
    options: { namespace: "beads", permission: "shell", codemode: true },
    input: inputs[operation].schema,
    output: outputs[operation],
    async execute(input, call) {
      const output = await callOperation(activation.core, operation, input, callerOf(activation, call));
      return { output, content: JSON.stringify(output, null, 2) };
    },
  };
}

function callerOf({ ctx, core, prompts }: Activation, call: ToolContext): Caller {
  const { sessionID, agent, messageID, id } = call;
  return {
    session: sessionID,
    agent,
    signal: call.signal,
    async ask(action, resources, signal) {
      const source = { type: "tool", messageID, id } as const;
      const request = { sessionID, agent, action, resources, save: [], source };
      try {
        await prompts.wait({ answer: ctx.permission.assert(request), withdraw: () => withdraw(ctx, request) }, signal);
      } catch (error) {
        // The program waits for this call, so it is stopped before it can catch the error and go on.
        if (core.options.stopOnDecline && isPlainDecline(error)) await ctx.session.interrupt({ sessionID });
        throw error;
      }
    },
  };
}

// The host rejects the session's other prompts along with this one. The message keeps them from reading as declines.
async function withdraw(ctx: Context, { sessionID, source, resources }: PermissionRequest): Promise<void> {
  const pending = await ctx.permission.list({ sessionID });
  const own = pending.find((one) => one.source?.id === source?.id && isDeepStrictEqual(one.resources, resources));
  const message = "The prompt was withdrawn because a Beads call was cancelled. The user did not decline.";
  if (own) await ctx.permission.reply({ sessionID, requestID: own.id, decision: "reject", message });
}

function isPlainDecline(error: unknown): boolean {
  return isObject(error) && error._tag === "Permission.DeclinedError";
}
