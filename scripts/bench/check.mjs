// Checks of one healthy plugin, which has a hook and some tools.
import { inFolder, measured } from "./cases.mjs";

const source = (
  tools,
) => `const tools = Array.from({ length: ${tools} }, (_, index) => ({ name: "echo" + index, description: "Echoes." }));
    const text = { type: "string" };
    export default {
      id: "small",
      server: async () => ({
        tool: Object.fromEntries(tools.map((tool) => [tool.name, { ...tool, args: { text }, execute: async (input) => "Echo " + input.text }])),
        "tool.execute.before": async () => {},
      }),
      async setup(ctx) {
        if (!ctx.session) return;
        const input = { type: "object", properties: { text }, required: ["text"] };
        await ctx.tool.transform((editor) => {
          for (const tool of tools) editor.add({ ...tool, input, execute: async (input) => ({ content: "Echo " + input.text }) });
        });
        await ctx.tool.hook("execute.before", () => {});
      },
    };`;

const warm = new Set();

/** Seconds and memory of a check whose baselines are in the cache already. `program` is another checkout's command. */
export async function check(hosts, { tools = 1, flags = [], program } = {}) {
  const run = (count, ...more) =>
    inFolder(
      { "small.js": source(count) },
      (assay) =>
        measured(() => assay(["check", "small.js", ...hosts.map(({ version }) => `--host=${version}`), ...more])),
      program,
    );
  const keys = hosts.map(({ version }) => `${version} ${program}`);
  if (!keys.every((key) => warm.has(key))) await run(1);
  for (const key of keys) warm.add(key);
  return run(tools, ...flags);
}
