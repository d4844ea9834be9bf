import { pathToFileURL } from "node:url";
import { z } from "zod";
import { escapeRegExp } from "../../text.js";
import type { NamedPlugin, PluginState } from "../types.js";

export const WITNESS_FILE = "assay-witness.mjs";

/**
 * No 1.x route tells whether a plugin loaded, and some are skipped silently. This plugin logs which
 * packages and listed paths were imported and export something that the host calls.
 *
 * It logs over a new connection: the host closes an idle one, and a line sent on it at that moment is lost. Only
 * `serve` listens on a port, and only its log is read. It is listed last, so it also has changed globals noted.
 */
export const WITNESS = `import { existsSync, realpathSync } from "node:fs";
import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
const isPlugin = (value) => typeof value === "function" || typeof value?.server === "function";
const fetchAnew = (request) => fetch(request, { keepalive: false });
export default {
  id: "assay-witness",
  async server({ client, directory }) {
    if (process.argv[2] !== "serve") return {};
    return {
      dispose: async () => globalThis[Symbol.for("assay.globals")]?.(),
      async config(config) {
        const cache = createRequire(import.meta.url).cache;
        const keys = Object.keys(cache).filter((key) => !key.includes("/assay-trace"));
        const exportsPlugin = (key, exports = cache[key]?.exports) =>
          exports && [exports, ...Object.values(exports)].some(isPlugin);
        const isLoaded = (path) => keys.some((key) => (key + "/").startsWith(path + "/") && exportsPlugin(key));
        const folders = new Set(keys.flatMap((key) => /^.*?\\/opencode\\/packages\\/.*?(?=\\/node_modules\\/)/.exec(key) ?? []));
        const specs = [...folders].filter(isLoaded).map((folder) => folder.replace(/^.*?\\/opencode\\/packages\\//, ""));
        const paths = (config.plugin ?? []).flat().filter((spec) => /^file:\\/\\//.test(spec)).map((spec) => fileURLToPath(spec));
        const loaded = [...specs, ...paths.filter((path) => existsSync(path) && isLoaded(realpathSync(path)))];
        const message = "assay-witness " + encodeURIComponent(directory) + " " + loaded.map(encodeURIComponent) + " end";
        await client.app.log({ body: { service: "assay", level: "info", message }, fetch: fetchAnew });
      },
    };
  },
};
`;

/** Matches the witness's lines for one project. The group holds the specs and paths that it saw. */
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

export function stateOf({ name, spec, path }: NamedPlugin, { imported, errorEvents, log }: LoadEvidence): PluginState {
  const forms = [spec, ...(path ? [pathToFileURL(path).href] : [])].map(escapeRegExp).join("|");
  const names = (text: string): boolean => new RegExp(`([Pp]lugin |path="?)(${forms})([/:@" ]|$)`).test(text);
  const logged = log.split("\n").filter((line) => line.includes('message="failed to load plugin"'));
  // That line does not say whose hook it was.
  const hook = log.split("\n").find((line) => line.includes('message="plugin config hook failed"'));
  const error = errorEvents.find(names) ?? logged.find(names)?.replace(/^.*? error=/, "") ?? hook;
  if (error) return { name, status: "failed", error };
  const isThis = (each: string) => (path ? `${each}/`.startsWith(`${path}/`) : [spec, `${spec}@latest`].includes(each));
  return { name, status: imported.some(isThis) ? "active" : "skipped" };
}
