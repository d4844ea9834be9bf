import type { Core } from "../../core.js";
import { isSamePlace } from "../../paths.js";
import { createIdleSync } from "../../sync.js";
import type { Hooks, HostEvent } from "./api.js";

export interface Events {
  onEvent(event: HostEvent): void;
  afterTool: Hooks["tool.execute.after"];
}

export function createEvents(core: Core): Events {
  const { sessions } = core;
  const onIdle = createIdleSync(core);
  core.features.events = "registered";

  function onEvent({ type, properties = {} }: HostEvent): void {
    const { info, error, reply } = properties;
    const id = properties.sessionID ?? info?.id;
    const moved = type === "session.updated" && info?.directory && !isSamePlace(info.directory, core.directory);
    if (id && (type === "session.deleted" || moved)) sessions.discard(id);
    const session = sessions.get(id);
    if (!session) return;
    if (type === "session.compacted") session.startOver();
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
    async afterTool({ tool, sessionID }) {
      if (tool === "task") sessions.get(sessionID)?.refresh("subagent");
    },
  };
}
