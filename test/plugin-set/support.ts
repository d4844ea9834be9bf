/** A plugin for both lines, or with `only1` for 1.x alone. It adds `text` and `tools`, or replaces the system text. */
export const plugin = (
  id,
  { text = "", tools = [], replaces = false, waitMs = 0, guards = false, only1 = false } = {},
) => `
const [text, tools] = ${JSON.stringify([text, tools])};
const wait = () => new Promise((resolve) => setTimeout(resolve, ${waitMs}));
const description = "A tool of ${id}";
const refuse = (input) => { if (input?.command === "forbidden") throw new Error("Refused."); };
const server = async () => {
  await wait();
  return {
    tool: Object.fromEntries(tools.map((name) => [name, { description, args: {}, execute: async () => "ok" }])),
    "experimental.chat.system.transform": async (_, { system }) => {
      if (text) system[0] = (${replaces} ? system[0].replace(/\\n\\nRule: .*/g, "") : system[0]) + "\\n\\nRule: " + text;
    },
    ...(${guards} && { "tool.execute.before": async (_, { args }) => refuse(args) }),
  };
};
async function setup(ctx) {
  if (!ctx.session) return;
  await wait();
  await ctx.session.hook("context", ({ system }) => void (text && system.push({ type: "text", text })));
  const tool = { description, options: { codemode: false }, input: { type: "object", properties: {} }, execute: async () => ({ content: "ok" }) };
  await ctx.tool.transform((all) => { for (const name of tools) all.add({ name, ...tool }); });
}
export default ${only1 ? "server" : `{ id: "${id}", server, setup }`};
`;

/** The failures that take more than one plugin, as `[host, case, plugins]`. */
export const conflictsOf = ({ results }) =>
  results
    .flatMap(({ host, case: title, outcome, subjects }) =>
      outcome === "failed" && subjects?.length > 1 ? [[host, title, subjects]] : [],
    )
    .sort();
