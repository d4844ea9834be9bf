import { reduceBlocks } from "../../context/blocks.js";
import { compactionText, primeForCompaction } from "../../context/compaction.js";
import type { Capability } from "../../context/guidance.js";
import { contextFor, type Request } from "../../context/request.js";
import type { Core } from "../../core.js";
import { operations } from "../../operations/inputs.js";
import { matches } from "../../wildcard.js";
import { type AgentRecord, type Client, dataOf, type Hooks, type Rule } from "./api.js";

type RequestHooks = Pick<Hooks, "experimental.chat.system.transform" | "experimental.session.compacting">;

/** `lastAgent` gives the agent of a session's latest message, for when the session cannot be looked up. */
export function requestHooks(core: Core, client: Client, lastAgent: (id: string) => string | undefined): RequestHooks {
  let known: AgentRecord[] | undefined;

  // 1.x reads its agents once for each instance.
  async function agents(): Promise<AgentRecord[]> {
    known ??= await dataOf(() => client.app.agents()).catch(() => undefined);
    return known ?? [];
  }

  async function describe(id: string): Promise<Request> {
    const session = await dataOf(() => client.session.get({ path: { id } })).catch(() => undefined);
    const agent = session?.agent ?? lastAgent(id);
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
    async "experimental.chat.system.transform"({ sessionID }, { system }) {
      if (!sessionID || core.unloaded.aborted || isAuxiliary(system[0] ?? "", await agents())) return;
      const addition = await contextFor(core, await describe(sessionID));
      if (!addition) return;
      const { text, prime } = addition;
      if (prime) for (const [index, part] of system.entries()) system[index] = reduceBlocks(part, prime);
      // A further entry would become a second system message, which some providers refuse.
      system[0] = system[0] ? `${system[0]}\n\n${text}` : text;
    },
    async "experimental.session.compacting"({ sessionID }, { context }) {
      if (core.unloaded.aborted) return;
      const prime = await primeForCompaction(core, await describe(sessionID));
      context.push(...[prime, compactionText(core, sessionID)].filter((text) => text !== undefined));
    },
  };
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
  return typed ? "tools" : "shell";
}
