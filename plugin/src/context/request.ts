import { actorOf } from "../actor.js";
import { isTaskAgent } from "../agents.js";
import { mayUseBeads } from "../bd/workspace.js";
import { type Core, locate, type SessionInfo } from "../core.js";
import { element } from "./elements.js";
import { type Audience, type Capability, guidance } from "./guidance.js";
import { primeFor } from "./prime.js";
import type { Prime } from "./prime-cache.js";
import type { Session } from "./sessions.js";

export interface Request {
  session: string;
  agent: string | undefined;
  capability: Capability;
  /** The agent's mode. Rejects, or gives `undefined`, if the agent cannot be looked up. */
  mode(): Promise<string | undefined>;
  /** Stands in for `Host.session` where the adapter has asked already. */
  info?: () => Promise<SessionInfo>;
}

export interface Addition {
  text: string;
  /** Prime's output, if `text` holds it. */
  prime?: string;
}

const lookupNotice = element(
  "beads-notice",
  "Beads context is withheld, because this session's directory could not be confirmed. The next request tries again.",
);

/** The system text for an ordinary model request. The same state always gives the same bytes. */
export async function contextFor(core: Core, request: Request): Promise<Addition | undefined> {
  const session = await locate(core, request.session, request.info);
  if (session === "elsewhere") return undefined;
  const audience = await audienceOf(core, request);
  if (!audience || core.unloaded.aborted) return undefined;
  if (session === "unknown") return withheld(core, request.session);

  const stops = session.stops;
  observe(core, session, request);
  const prime = core.switches.BEADS_DISABLE_PRIME ? undefined : await primeFor(core, session, audience);
  if (core.sessions.get(session.id) !== session) return undefined;
  session.engaged ||= prime ? prime.state !== "missing" : mayUseBeads(core.directory);
  session.hadContext ||= prime?.state === "ready";

  const text = join([...render(prime, audience, request), session.recovery.render()]);
  // A request that was stopped while it waited is never sent, so the cues are kept for the next.
  if (session.stops === stops) session.recovery.clearCues();
  return text === undefined ? undefined : { text, prime: prime?.state === "ready" ? prime.text : undefined };
}

/** Gives `undefined` for a subagent that is not one of the plugin's own. */
export async function audienceOf(core: Core, request: Omit<Request, "capability">): Promise<Audience | undefined> {
  if (isTaskAgent(core.options, request.agent)) return "task-agent";
  const mode = await request.mode().catch(() => undefined);
  if (mode === undefined && mayUseBeads(core.directory)) {
    core.log.session("agent-lookup-failed", request.session, `${request.agent ?? "The agent"} counts as primary`);
  }
  return mode === "subagent" ? undefined : "primary";
}

export function primeElement(text: string, audience: Audience): string {
  return element("beads-context", text, ` audience="${audience}"`);
}

function observe(core: Core, session: Session, { agent, capability }: Request): void {
  const at = Date.now();
  const limit = core.options.refreshAfterIdleMinutes * 60_000;
  if (limit > 0 && session.lastRequest && at - session.lastRequest.at > limit) session.prime.drop();
  session.lastRequest = { at, agent, capability };
  session.turnAgent = agent;
}

function render(prime: Prime | undefined, audience: Audience, request: Request): string[] {
  if (prime?.state === "withheld" || prime?.state === "failed") return [element("beads-notice", prime.notice)];
  if (prime?.state !== "ready") return [];
  return [
    primeElement(prime.text, audience),
    actorSentence(audience, request),
    element("beads-guidance", guidance(audience, request.capability)),
  ];
}

// A task agent names its session in its report, so that the parent can continue it.
function actorSentence(audience: Audience, { session, agent }: Request): string {
  const actor = actorOf(session, agent);
  if (!actor) return "You have no Beads actor in this request, so write nothing to Beads.";
  return `Your Beads actor is \`${actor}\`${audience === "task-agent" ? `, in session ${session}` : ""}.`;
}

function withheld(core: Core, id: string): Addition | undefined {
  const session = core.sessions.get(id);
  const concerned = !core.switches.BEADS_DISABLE_PRIME && (session?.engaged || mayUseBeads(core.directory));
  const text = join([concerned ? lookupNotice : undefined, session?.recovery.render()]);
  session?.recovery.clearCues();
  return text === undefined ? undefined : { text };
}

function join(parts: (string | undefined)[]): string | undefined {
  return parts.filter(Boolean).join("\n\n") || undefined;
}
