import { hasWorkspace } from "../../bd/workspace.js";
import { reduceBlocks } from "../../context/blocks.js";
import { compactionText, primeForCompaction } from "../../context/compaction.js";
import type { Capability } from "../../context/guidance.js";
import { type Asker, contextFor } from "../../context/request.js";
import { insertUpdates } from "../../context/updates.js";
import type { Core } from "../../core.js";
import { operations } from "../../operations/inputs.js";
import { matches } from "../../wildcard.js";
import { type AgentRecord, type Client, dataOf, type Hooks, type Message, type Rule } from "./api.js";
import { removeSkillEntry } from "./skill.js";

type RequestHooks = Pick<
  Hooks,
  "experimental.chat.messages.transform" | "experimental.chat.system.transform" | "experimental.session.compacting"
>;

export function requestHooks(core: Core, client: Client): RequestHooks {
  let known: AgentRecord[] | undefined;
  // The hook for messages also fires for those that are about to be summarised, and only the hook before it tells.
  const summarising = new Set<string>();

  // 1.x reads its agents once for each instance.
  async function agents(): Promise<AgentRecord[]> {
    known ??= await dataOf(() => client.app.agents()).catch(() => undefined);
    return known ?? [];
  }

  async function describe(id: string, lastAgent?: string): Promise<Asker & { capability: Capability }> {
    const session = await dataOf(() => client.session.get({ path: { id } })).catch(() => undefined);
    const agent = session?.agent ?? lastAgent;
    const record = (await agents()).find(({ name }) => name === agent);
    return {
      session: id,
      agent,
      capability: record?.permission
        ? capabilityOf(core, [...record.permission, ...(session?.permission ?? [])])
        : "unknown",
      mode: async () => record?.mode,
      async info() {
        if (!session) throw new Error("The session could not be looked up.");
        return { directory: session.directory, parent: session.parentID };
      },
    };
  }

  core.features.context = "registered";
  return {
    async "experimental.chat.messages.transform"(_, { messages }) {
      const user = messages.findLast(({ info }) => info.role === "user")?.info;
      if (!user || core.unloaded.aborted || summarising.delete(user.sessionID)) return;
      if (!hasWorkspace(core.directory)) hideOperations(messages);
      const ids = messages.map(({ info }) => info.id);
      const model = [user.model?.providerID, user.model?.modelID, user.model?.variant];
      const sent = await contextFor(core, { ...(await describe(user.sessionID, user.agent)), model, messages: ids });
      insertUpdates(messages, ids, sent?.updates ?? [], (text, index) => toMessage(user, text, index));
    },
    // This follows the hook for messages, which has waited for prime.
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID || core.unloaded.aborted) return;
      summarising.delete(sessionID);
      if (isAuxiliary(system[0] ?? "", await agents())) return;
      if (system[0] && !hasWorkspace(core.directory)) system[0] = removeSkillEntry(system[0]);
      const sent = core.sessions.get(sessionID)?.sent;
      if (!sent?.system) return;
      const { prime } = sent.told;
      if (prime) for (const [index, part] of system.entries()) system[index] = reduceBlocks(part, prime);
      // A further entry would become a second system message, which some providers refuse.
      system[0] = system[0] ? `${system[0]}\n\n${sent.system}` : sent.system;
    },
    async "experimental.session.compacting"({ sessionID }, { context }) {
      if (core.unloaded.aborted) return;
      summarising.add(sessionID);
      const prime = await primeForCompaction(core, await describe(sessionID));
      context.push(...[prime, compactionText(core, sessionID)].filter((text) => text !== undefined));
    },
  };
}

// 1.x reads its tools once too. The messages are this request's own copies, so nothing of this is stored.
function hideOperations(messages: Message[]): void {
  const hidden = Object.fromEntries(operations.map((name) => [`beads_${name}`, false]));
  for (const { info } of messages) if (info.role === "user") info.tools = { ...info.tools, ...hidden };
}

function toMessage(user: Message["info"], text: string, index: number): Message {
  const [id, { sessionID }] = [`msg_beads_${index}`, user];
  const part = { id: `prt_beads_${index}`, messageID: id, sessionID, type: "text", text, synthetic: true };
  return { info: { ...user, id }, parts: [part] };
}

// The hook also fires for titles and summaries, under the same session, and only their prompts give them away.
function isAuxiliary(system: string, agents: AgentRecord[]): boolean {
  return agents.some(
    ({ name, prompt }) => (name === "title" || name === "compaction") && prompt && system.startsWith(prompt),
  );
}

// The hook does not show the request's tools. The host removes one whose last rule denies every pattern.
function capabilityOf(core: Core, rules: Rule[]): Capability {
  const offered = (tool: string) => {
    const last = rules.findLast(({ permission }) => matches(permission, tool));
    return last?.pattern !== "*" || last.action !== "deny";
  };
  if (!offered("bash")) return "none";
  const typed = core.features.typedOperations === "registered" && operations.some((name) => offered(`beads_${name}`));
  return typed && hasWorkspace(core.directory) ? "tools" : "shell";
}
