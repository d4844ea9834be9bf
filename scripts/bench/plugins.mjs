// A list of small plugins against one. Nothing is reused, and every package is in the cache already.
import { prepareSubject } from "../../dist/harness/provision/index.js";
import { inFolder, measured } from "./cases.mjs";

const silent = { step: () => ({ update() {}, done() {} }), note() {} };

const source = (name) => `const line = "Follow the house rules of ${name}.";
export default {
  id: "${name}",
  async setup({ session }) { await session?.hook("context", (event) => void event.system.push({ type: "text", text: line })); },
  async server() { return { "experimental.chat.system.transform": async (_, { system }) => void (system[0] += "\\n" + line) }; },
};`;

/** Seconds, and the peak memory of assay's own processes. One plugin is checked as its author would, with no list. */
export function checkPlugins({ version }, count) {
  const names = Array.from({ length: count }, (_, index) => `small-${index}.js`);
  const files = { "plugins.txt": names.join("\n"), ...Object.fromEntries(names.map((name) => [name, source(name)])) };
  return inFolder(files, async (assay, cwd) => {
    for (const name of names) await prepareSubject(name, { cwd, progress: silent });
    return measured(() =>
      assay(["check", ...(count > 1 ? ["--from", "plugins.txt", "--fresh"] : names), "--host", version]),
    );
  });
}
