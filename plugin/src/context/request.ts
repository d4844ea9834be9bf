import { actorOf } from "../actor.js";
import { isTaskAgent } from "../agents.js";
import { mayUseBeads } from "../bd/workspace.js";
import { type Core, locate, type SessionInfo } from "../core.js";
import { element } from "./elements.js";
import { type Audience, type Capability, capabilities, guidance } from "./guidance.js";
import { primeFor } from "./prime.js";
import type { Prime } from "./prime-cache.js";
import type { Session } from "./sessions.js";
import { dropUndone, type MessageIds, type Sent, type Told, wrapUpdate } from "./updates.js";

export interface Asker {
  session: string;
  agent: string | undefined;
  /** The agent's mode. Rejects, or gives `undefined`, if the agent cannot be looked up. */
  mode(): Promise<string | undefined>;
  /** Stands in for `Host.session` where the adapter has asked already. */
  info?: () => Promise<SessionInfo>;
}

export interface Request extends Asker {
  model: unknown;
  capability: Capability;
  messages: MessageIds;
}

interface News {
  text: string;
  told: Told;
}

const unconfirmed: Prime = {
  state: "withheld",
  notice:
    "Beads context is withheld, because this session's directory could not be confirmed. The next request tries again.",
};

/** What an ordinary model request carries: all that the session's previous one did, and then whatever is new. */
export async function contextFor(core: Core, request: Request): Promise<Sent | undefined> {
  const place = await locate(core, request.session, request.info);
  if (place === "elsewhere") return undefined;
  const audience = await audienceOf(core, request);
  if (core.unloaded.aborted) return undefined;
  const session = place === "unknown" ? core.sessions.open(request.session) : place;

  const isOff = core.switches.BEADS_DISABLE_PRIME;
  const choice = JSON.stringify([request.agent, request.model, isOff]);
  if (session.sent && session.sent.choice !== choice) session.startOver();
  if (!audience) return undefined;
  observe(core, session, request);
  const load = place === "unknown" ? withhold : primeFor;
  const prime = isOff ? undefined : await load(core, session, audience);
  if (core.sessions.get(session.id) !== session) return undefined;
  session.engaged ||= prime ? prime.state !== "missing" : mayUseBeads(core.directory);
  session.hadContext ||= prime?.state === "ready";

  const tell = (told: Told) => tellPrime(prime, told, audience, request);
  if (!session.sent) {
    const { text, told } = tell({ gaps: [] });
    session.sent = { choice, system: text, told, updates: [] };
  }
  addUpdate(session, session.sent, request.messages, tell);
  session.save();
  return session.sent;
}

/** Gives `undefined` for a subagent that is not one of the plugin's own. */
export async function audienceOf(core: Core, request: Asker): Promise<Audience | undefined> {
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

function withhold(core: Core, session: Session): Prime {
  return session.engaged || mayUseBeads(core.directory) ? unconfirmed : { state: "missing" };
}

function addUpdate({ recovery }: Session, sent: Sent, messages: MessageIds, tell: (told: Told) => News): void {
  sent.updates = dropUndone(sent.updates, messages);
  const { text: ofPrime, told } = tell((sent.updates.at(-1) ?? sent).told);
  const text = join([ofPrime, recovery.takeNews(told.gaps)]);
  if (text === "") return;
  const after = messages.findLast((id) => id !== undefined);
  sent.updates.push({ after, text: wrapUpdate(text), told: { ...told, gaps: recovery.gapLines() } });
}

function tellPrime(prime: Prime | undefined, told: Told, audience: Audience, request: Request): News {
  const notice = prime && "notice" in prime ? prime.notice : undefined;
  const ofNotice = notice !== told.notice && element("beads-notice", notice ?? "The last notice no longer applies.");
  if (prime?.state !== "ready") return { text: join([ofNotice]), told: { ...told, notice } };

  const { capability } = request;
  const parts =
    told.prime === undefined
      ? [
          primeElement(prime.text, audience),
          actorSentence(audience, request),
          element("beads-guidance", guidance(audience, capability)),
        ]
      : [
          prime.text !== told.prime && `\`bd prime\` now prints this instead:\n${element("beads-prime", prime.text)}`,
          capability !== told.capability && capabilities[capability],
        ];
  return { text: join([ofNotice, ...parts]), told: { prime: prime.text, capability, gaps: told.gaps } };
}

// A task agent names its session in its report, so that the parent can continue it.
function actorSentence(audience: Audience, { session, agent }: Request): string {
  const actor = actorOf(session, agent);
  if (!actor) return "You have no Beads actor in this request, so write nothing to Beads.";
  return `Your Beads actor is \`${actor}\`${audience === "task-agent" ? `, in session ${session}` : ""}.`;
}

function join(parts: (string | false | undefined)[]): string {
  return parts.filter(Boolean).join("\n\n");
}
