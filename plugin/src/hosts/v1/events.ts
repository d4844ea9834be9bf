import type { Core } from "../../core.js";
import { isSamePlace } from "../../paths.js";
import { createIdleSync } from "../../sync.js";
import type { Hooks, HostEvent, UserMessage } from "./api.js";

export interface Events {
  onEvent(event: HostEvent): void;
  onMessage(session: string, message: UserMessage): void;
  afterTool: Hooks["tool.execute.after"];
  agentOf(session: string): string | undefined;
}

export function createEvents(core: Core): Events {
  const { sessions } = core;
  const onIdle = createIdleSync(core);
  const choices = new Map<string, { agent: string; model: string }>();
  core.unloaded.addEventListener("abort", () => choices.clear());
  core.features.events = "registered";

  // 1.x announces no switch of agent or model: each message names its own.
  function onMessage(id: string, { agent, model }: UserMessage): void {
    const choice = { agent, model: JSON.stringify([model?.providerID, model?.modelID, model?.variant]) };
    const before = choices.get(id) ?? choice;
    if (before.agent !== choice.agent || before.model !== choice.model) sessions.get(id)?.refresh("break");
    choices.set(id, choice);
  }

  function onEvent({ type, properties = {} }: HostEvent): void {
    const { info, error, reply } = properties;
    const session = sessions.get(properties.sessionID ?? info?.id);
    if (!session) return;
    const moved = type === "session.updated" && info?.directory && !isSamePlace(info.directory, core.directory);
    if (type === "session.deleted" || moved) {
      sessions.discard(session.id);
      choices.delete(session.id);
    }
    if (type === "session.compacted") session.refresh("break");
    // After an overflow the host compacts, and the turn goes on.
    if (type === "session.error" && error?.name !== "ContextOverflowError") session.stop("execution");
    // A plain decline ends the turn with no error. After feedback the next request opens it again.
    if (type === "permission.replied" && reply === "reject") session.turnAgent = undefined;
    if (type === "session.idle") {
      onIdle(session);
      // `afterTool` is not called for a child that failed.
      sessions.get(session.parent)?.refresh("subagent");
    }
  }

  return {
    onEvent,
    onMessage,
    async afterTool({ tool, sessionID }) {
      if (tool === "task") sessions.get(sessionID)?.refresh("subagent");
    },
    agentOf: (id) => choices.get(id)?.agent,
  };
}
