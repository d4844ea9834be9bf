// Checks of one healthy plugin.
import { inFolder, measured } from "./cases.mjs";

const source = (count, hasHook) => `
const tools = Array.from({ length: ${count} }, (_, index) => ({ name: "echo" + index, description: "Echoes." }));
const text = { type: "string" };
export default {
  id: "small",
  server: async () => ({
    tool: Object.fromEntries(tools.map((tool) => [tool.name, { ...tool, args: { text }, execute: async (input) => "Echo " + input.text }])),
    ${hasHook ? '"tool.execute.before": async () => {},' : ""}
  }),
  async setup(ctx) {
    if (!ctx.session) return;
    const input = { type: "object", properties: { text }, required: ["text"] };
    await ctx.tool.transform((editor) => {
      for (const tool of tools) editor.add({ ...tool, input, execute: async (input) => ({ content: "Echo " + input.text }) });
    });
    ${hasHook ? 'await ctx.tool.hook("execute.before", () => {});' : ""}
  },
};`;

const warm = new Set();

/** Seconds and memory of a check whose baselines are in the cache already. `program` is another checkout's command. */
export async function check(hosts, { tools = 1, hasHook = true, flags = [], files, program } = {}) {
  const command = ["check", "small.js", ...hosts.map(({ version }) => `--host=${version}`)];
  const run = (plugin, ...more) =>
    inFolder({ "small.js": plugin, ...files }, (assay) => measured(() => assay([...command, ...more])), program);
  const keys = hosts.map(({ version }) => `${version} ${program}`);
  if (!keys.every((key) => warm.has(key))) await run(source(1, true));
  for (const key of keys) warm.add(key);
  return run(source(tools, hasHook), ...flags);
}

/** An export of 1.x in which each turn has a prompt, four shell calls and an answer. */
export function exportOf(messageCount) {
  const state = (at) => ({
    status: "completed",
    input: { command: `echo ${at}` },
    output: `${at}\n`,
    metadata: { exit: 0 },
  });
  const messages = Array.from({ length: messageCount }, (_, at) => {
    const isCall = at % 6 > 0 && at % 6 < 5;
    const own = { id: `msg_${at}`, sessionID: "ses_1", agent: "build", time: { created: at, completed: at } };
    const answer = { role: "assistant", parentID: `msg_${at - (at % 6)}`, finish: isCall ? "tool-calls" : "stop" };
    const model = { providerID: "assay", modelID: "m" };
    const info = at % 6 === 0 ? { ...own, role: "user", model } : { ...own, ...answer, ...model };
    const part = isCall
      ? { type: "tool", tool: "bash", callID: `call_${at}`, state: state(at) }
      : { type: "text", text: `Text ${at}` };
    return { info, parts: [{ id: `prt_${at}`, ...part }] };
  });
  return JSON.stringify({ info: { id: "ses_1", directory: "/project" }, messages });
}
