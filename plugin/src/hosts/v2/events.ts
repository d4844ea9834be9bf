import type { Session } from "../../context/sessions.js";
import { createIdleSync } from "../../sync.js";
import type { Activation } from "./activation.js";
import { offers } from "./api.js";

export async function followEvents(activation: Activation, onSkillsChanged: () => Promise<void>): Promise<void> {
  const { ctx, core, keep } = activation;
  // The child's own event reports a background subagent. This hook is sure to precede the next request.
  if (offers(ctx, "tool.hook")) {
    await keep(
      ctx.tool.hook("execute.after", ({ tool, input, sessionID }) => {
        const returned = tool === "subagent" && !input?.background;
        if (returned) core.sessions.get(sessionID)?.refresh("subagent");
      }),
    );
  }
  if (!offers(ctx, "event.subscribe")) return;
  core.features.events = "registered";
  consume(activation, onSkillsChanged).catch(() => {
    if (core.unloaded.aborted) return;
    core.features.events = "failed";
    core.log.once("events-failed", "The host's event stream broke. Context may be stale until the plugin reloads.");
  });
}

async function consume(activation: Activation, onSkillsChanged: () => Promise<void>): Promise<void> {
  const { ctx, core } = activation;
  const onIdle = createIdleSync(core);
  for await (const { type, data } of ctx.event.subscribe({ signal: core.unloaded })) {
    if (type === "skill.updated") void onSkillsChanged();
    if (data?.sessionID && (type === "session.deleted" || type === "session.moved"))
      core.sessions.discard(data.sessionID);
    // The stream carries every location's events, and only this one's sessions are known.
    const session = core.sessions.get(data?.sessionID);
    if (session) apply(activation, session, type, onIdle);
  }
}

function apply(
  { core, compactions }: Activation,
  session: Session,
  type: string,
  onIdle: (session: Session) => void,
): void {
  switch (type) {
    case "session.compaction.ended":
      session.startOver();
      compactions.end(session);
      break;
    case "session.compaction.failed":
      session.stop("compaction");
      compactions.end(session);
      break;
    case "session.execution.interrupted":
    case "session.execution.failed":
      session.stop("execution");
      core.sessions.get(session.parent)?.refresh("subagent");
      break;
    case "session.execution.succeeded":
      onIdle(session);
      core.sessions.get(session.parent)?.refresh("subagent");
      break;
  }
}
