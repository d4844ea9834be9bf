import { z } from "zod";
import { escapeRegExp } from "../../text.js";
import type { PluginState, StagedPlugin } from "../types.js";

export const WITNESS_FILE = "assay-witness.mjs";

/**
 * No 1.x route tells whether a plugin loaded, and some are skipped without a word. This plugin is listed last. It
 * logs which staged modules were imported and export something that the host calls. Its line follows any load error
 * in the same log, so no error can still be on its way when the line is read.
 *
 * It logs over a new connection: the host closes an idle one, and a line sent on it at that moment is lost. Only
 * `serve` listens on a port, and only its log is read.
 */
export const WITNESS = `import { createRequire } from "node:module";
const isPlugin = (value) => typeof value === "function" || typeof value?.server === "function";
const fetchAnew = (request) => fetch(request, { keepalive: false });
export default {
  id: "assay-witness",
  async server({ client, directory }) {
    if (process.argv[2] !== "serve") return {};
    return {
      async config() {
        const cache = createRequire(import.meta.url).cache;
        const loaded = Object.keys(cache).filter((path) => {
          const exports = path.includes("-assay.") && !path.includes("/assay-trace") ? cache[path]?.exports : undefined;
          return exports && [exports, ...Object.values(exports)].some(isPlugin);
        });
        const specs = [...new Set(loaded.map((path) => path.replace(/^.*?\\/packages\\/|\\/node_modules\\/.*$/g, "")))];
        const message = "assay-witness " + encodeURIComponent(directory) + " " + specs.join(",") + " end";
        await client.app.log({ body: { service: "assay", level: "info", message }, fetch: fetchAnew });
      },
    };
  },
};
`;

/** Matches the witness's lines for one project. The group holds the specs that it saw. */
export const witnessLine = (directory: string): RegExp =>
  new RegExp(`assay-witness ${escapeRegExp(encodeURIComponent(directory))} (\\S*) end`, "g");

export const loadError = z.object({
  sessionID: z.undefined().optional(),
  error: z.object({ data: z.object({ message: z.string() }) }),
});

/** What the three channels said while one project booted. */
export interface LoadEvidence {
  imported: string[];
  errorEvents: string[];
  log: string;
}

export function stateOf({ name, spec }: StagedPlugin, { imported, errorEvents, log }: LoadEvidence): PluginState {
  const names = (text: string): boolean => new RegExp(`${escapeRegExp(spec)}(?!\\d)`).test(text);
  const logged = log.split("\n").filter((line) => line.includes('message="failed to load plugin"'));
  // That line does not say whose hook it was.
  const hook = log.split("\n").find((line) => line.includes('message="plugin config hook failed"'));
  const error = errorEvents.find(names) ?? logged.find(names)?.replace(/^.*? error=/, "") ?? hook;
  if (error) return { name, status: "failed", error };
  return { name, status: imported.includes(spec) ? "active" : "skipped" };
}
