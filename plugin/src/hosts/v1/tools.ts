import { setTimeout as sleep } from "node:timers/promises";
import type { Core } from "../../core.js";
import { type Caller, callOperation } from "../../operations/call.js";
import { descriptions } from "../../operations/descriptions.js";
import { inputs, type Operation, operations } from "../../operations/inputs.js";
import { Prompts } from "../../operations/prompt.js";
import type { Client, Hooks, HostEvent, Tool, ToolContext } from "./api.js";

export interface Tools {
  hooks: Partial<Pick<Hooks, "tool" | "tool.definition">>;
  onEvent(event: HostEvent): void;
}

/** A prompt that is open. Its id is known only from the event that announces it. */
interface Asking {
  call: ToolContext;
  id?: string;
}

const abortDue = 5000;

export function createTools(core: Core, client: Client): Tools {
  const prompts = new Prompts();
  const open = new Set<Asking>();

  function callerOf(call: ToolContext): Caller {
    return {
      session: call.sessionID,
      agent: call.agent,
      signal: call.abort,
      ask(permission, patterns, signal) {
        const asking: Asking = { call };
        open.add(asking);
        const shown = permission === "shell" ? { permission: "bash", metadata: { command: patterns.join("\n") } } : {};
        const answer = call.ask({ permission, patterns, always: [], metadata: {}, ...shown });
        return prompts.wait(
          { answer: answer.finally(() => open.delete(asking)), withdraw: () => withdraw(asking) },
          signal,
        );
      },
    };
  }

  // On dispose the host drops its prompts itself, and a reply would start the instance again.
  async function withdraw({ call, id }: Asking): Promise<void> {
    if (id === undefined || core.unloaded.aborted) return;
    const path = { id: call.sessionID, permissionID: id };
    await client.postSessionIdPermissionsPermissionId({ path, body: { response: "reject" } });
  }

  function onEvent({ type, properties }: HostEvent): void {
    if (type !== "permission.asked") return;
    for (const asking of open) {
      const { sessionID, callID } = asking.call;
      if (sessionID === properties?.sessionID && callID === properties.tool?.callID) asking.id = properties.id;
    }
  }

  if (!core.options.typedOperations || !("postSessionIdPermissionsPermissionId" in client))
    return { hooks: {}, onEvent };
  core.features.typedOperations = "registered";
  const tool = Object.fromEntries(operations.map((name) => [`beads_${name}`, toolOf(core, name, callerOf)]));
  return { hooks: { tool, "tool.definition": defineSchema }, onEvent };
}

function toolOf(core: Core, operation: Operation, callerOf: (call: ToolContext) => Caller): Tool {
  return {
    description: descriptions[operation],
    args: inputs[operation].schema.properties,
    async execute(input, call) {
      try {
        return JSON.stringify(await callOperation(core, operation, input, callerOf(call)), null, 2);
      } catch (error) {
        // On dispose the host aborts the turn. An earlier error would let it go on, on an instance that is gone.
        if (core.unloaded.aborted) await sleep(abortDue, undefined, { signal: call.abort, ref: false }).catch(() => {});
        throw error;
      }
    },
  };
}

// Left to itself, the host makes every argument required.
const defineSchema: Hooks["tool.definition"] = async ({ toolID }, definition) => {
  const operation = operations.find((name) => toolID === `beads_${name}`);
  if (operation) definition.jsonSchema = structuredClone(inputs[operation].schema);
};
