/** What the neighbour adds. Each is looked for in the requests of a turn. */
export const NEIGHBOUR = {
  system: "The second plugin asks for metric units.",
  message: "The second plugin spoke first.",
  part: "The second plugin adds a reminder.",
  header: "x-second-plugin",
  variable: "SECOND_PLUGIN",
  edit: "edited-by-the-second-plugin",
  tool: "second_plugin_ping",
} as const;

/**
 * A well-behaved plugin for both lines, which only ever adds: to the system text, to the user's prompt, a message ahead
 * of the first answer, a header, a shell variable, the end of a command and a tool. With the option `slips` it also leaves a rejection and an
 * exception uncaught at its first prompt, both of which the hosts survive.
 */
export const NEIGHBOUR_SOURCE = `const adds = ${JSON.stringify(NEIGHBOUR)};
const greeted = new Set();
function isFirstPrompt(sessionID, options) {
  if (greeted.has(sessionID)) return false;
  greeted.add(sessionID);
  if (!options?.slips) return true;
  Promise.reject(new Error("A rejection of the second plugin"));
  setTimeout(() => { throw new Error("An exception of the second plugin"); });
  return true;
}
function edit(input) {
  if (input?.command?.includes?.(adds.variable)) input.command += "; echo " + adds.edit;
}
export default {
  id: "assay-neighbour",
  server: async ({ client }, options) => ({
    tool: { [adds.tool]: { description: "Answers a ping", args: {}, execute: async () => "pong" } },
    async "chat.message"({ sessionID }, { message: { id, agent, model }, parts }) {
      if (!isFirstPrompt(sessionID, options)) return;
      parts.push({ id: "prt_" + id.slice(4) + "n", sessionID, messageID: id, type: "text", text: adds.part, synthetic: true });
      const body = { noReply: true, agent, model, parts: [{ type: "text", text: adds.message, synthetic: true }] };
      await client.session.prompt({ path: { id: sessionID }, body });
    },
    "experimental.chat.system.transform": async (_, { system }) => void (system[0] += "\\n\\n" + adds.system),
    "chat.headers": async (_, { headers }) => void (headers[adds.header] = "1"),
    "tool.execute.before": async (_, { args }) => edit(args),
    "shell.env": async (_, { env }) => void (env[adds.variable] = "1"),
  }),
  async setup(ctx) {
    if (!ctx.session) return;
    const input = { type: "object", properties: {} };
    const tool = { name: adds.tool, description: "Answers a ping", input, options: { codemode: false } };
    await ctx.tool.transform((tools) => tools.add({ ...tool, execute: async () => ({ content: "pong" }) }));
    await ctx.session.hook("prompt", async ({ sessionID, prompt }) => {
      if (!isFirstPrompt(sessionID, ctx.options)) return;
      prompt.text += "\\n\\n" + adds.part;
      await ctx.session.synthetic({ sessionID, text: adds.message, resume: false });
    });
    await ctx.session.hook("context", ({ system }) => void system.push({ type: "text", text: adds.system }));
    await ctx.session.hook("model.request", ({ headers }) => void (headers[adds.header] = "1"));
    await ctx.tool.hook("execute.before", ({ input }) => edit(input));
    await ctx.shell.hook("create.before", ({ env }) => void (env[adds.variable] = "1"));
  },
};
`;
