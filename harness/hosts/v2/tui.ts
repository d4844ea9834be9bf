import { fieldOf } from "../logs.js";
import { reporter, type TuiDriver, type TuiPlugin } from "../tui/types.js";
import type { PluginState } from "../types.js";

/**
 * Each plugin gets a `ui` of its own, so its toasts are seen by wrapping its `setup`. The TUI imports every plugin
 * before it sets one up. Nothing but a request tells the password of a server that the TUI started.
 */
const witness = (entries: string[]): string => `for (const entry of ${JSON.stringify(entries)}) {
  try {
    const { default: plugin } = await import(entry);
    const setup = plugin.setup;
    if (typeof setup !== "function") continue;
    plugin.setup = function (ctx) {
      reportToasts(ctx.ui.toast, "show");
      return setup.call(this, ctx);
    };
  } catch {}
}
export default {
  id: "assay",
  async setup({ client }) {
    const { fetch } = globalThis;
    globalThis.fetch = (url, init) => {
      const authorization = new Headers(init?.headers).get("authorization") ?? "";
      report({ type: "ready", url: new URL(url).origin, authorization, active: [] });
      return fetch(url, init);
    };
    client.server.info().catch(() => {});
    globalThis.fetch = fetch;
  },
};
`;

export const tui: TuiDriver = {
  takesPort: false,
  launch({ session, url, plugins, folder }) {
    const listed = plugins.map(({ spec, options }) => ({ package: spec, options }));
    const level = plugins.length > 0 ? ["--log-level", "debug"] : [];
    return {
      // With neither flag it would start a service that outlives it.
      args: [...(url ? ["--server", url] : ["--standalone"]), "--session", session, ...level],
      env: { OPENCODE_CLI_CONFIG_CONTENT: JSON.stringify({ plugins: [...listed, `${folder}/witness`] }) },
      files: { "witness/tui.js": reporter(folder) + witness(plugins.map(({ entry }) => entry)) },
    };
  },
  // A plugin cannot list the others, so the log tells. It is written in batches.
  pluginStates({ plugins }, reports, log) {
    if (!reports.some(({ type }) => type === "ready")) return undefined;
    if (plugins.length > 0 && !log.includes('message="plugin reconciliation completed"')) return undefined;
    return plugins.map((plugin) => stateOf(plugin, log.split("\n")));
  },
};

function stateOf({ name, spec }: TuiPlugin, log: string[]): PluginState {
  const own = log.filter((line) => line.includes(" role=cli") && fieldOf(line, "target") === spec);
  const ended = (how: string): string[] => own.filter((line) => line.includes(`message="plugin operation ${how}"`));
  const [failure] = ended("failed");
  if (failure) return { name, status: "failed", error: fieldOf(failure, "error") };
  const stages = ended("completed").map((line) => fieldOf(line, "stage"));
  if (stages.includes("setup")) return { name, status: "active" };
  if (!stages.includes("load")) return { name, status: "skipped" };
  return { name, status: "failed", error: "its default export is not { id, setup }, which the TUI of 2.x needs" };
}
