import { setTimeout as delay } from "node:timers/promises";
import { z } from "zod";
import type { ModelRequest } from "../../../providers/types.js";
import { WATCH_GLOBALS } from "../globals.js";
import type { Tools } from "../types.js";
import type { Api } from "./api.js";
import { catalogOf, scriptFor } from "./code-mode.js";

export const TOOL_LISTER_FILE = "home/.config/opencode/plugins/assay-tools.js";

/**
 * No route lists the tools, and the catalog in the system text leaves out names and parts of schemas. This plugin
 * answers one remote call with the host's own list. It registers nothing that the model or another plugin meets.
 * It is set up first and cleaned up last, so it also has changed globals noted.
 */
export const TOOL_LISTER: string = `${WATCH_GLOBALS}async function schemaOf(input) {
  const standard = input?.["~standard"]?.jsonSchema;
  if (standard) return standard.input({ target: "draft-2020-12" });
  if (!input?.ast) return input;
  const { schema, definitions } = (await import("effect")).Schema.toJsonSchemaDocument(input);
  return Object.keys(definitions).length > 0 ? { ...schema, $defs: definitions } : schema;
}
export default {
  id: "assay-tools",
  async setup(ctx) {
    async function list({ schemas }) {
      const described = (await ctx.tool.list()).map(async ({ id, name, description = "", input, options = {} }) => ({
        id,
        description,
        path: [...(options.namespace?.split(".") ?? []), name],
        codeMode: options.codemode !== false,
        schema: schemas.includes(id) ? await schemaOf(input) : undefined,
      }));
      return JSON.parse(JSON.stringify(await Promise.all(described)));
    }
    await ctx.rpc.register({ id: "assay.tools", methods: { list: { input: {}, output: {} } }, events: {} }, { list });
    return noteChangedGlobals;
  },
};
`;

const registered = z.object({
  id: z.string(),
  description: z.string(),
  path: z.array(z.string()),
  codeMode: z.boolean(),
  schema: z.unknown().optional(),
});
type Registered = z.infer<typeof registered>;

const MCP_POLL_MS = 25;

export function toolsOf({ host, location }: Api): Tools {
  async function list(schemas: string[] = []): Promise<Registered[]> {
    const route = `POST /api/rpc/assay.tools/list?${location}`;
    const answer = z.object({ output: z.array(registered) });
    return (await host.connection.call(route, answer, { body: { input: { schemas } } })).output;
  }

  const scripted = async (request: ModelRequest): Promise<Registered[]> =>
    offers(request, "execute") ? (await list()).filter(({ id, codeMode }) => codeMode && !offers(request, id)) : [];

  return {
    async offeredIn(request) {
      const isInCatalog = catalogOf(request.text);
      const ids = (await scripted(request)).filter(({ path }) => isInCatalog(path)).map(({ id }) => id);
      const inCodeMode = ids.length > 0 ? (await list(ids)).filter(({ id }) => ids.includes(id)) : [];
      return [
        ...request.tools.map((tool) => ({ ...tool, codeMode: false })),
        ...inCodeMode.map(({ id, description, schema }) => ({ name: id, description, schema, codeMode: true })),
      ];
    },
    async route(call, request) {
      if (offers(request, call.tool)) return call;
      const found = (await scripted(request)).find(({ id }) => id === call.tool);
      return found ? { tool: "execute", input: { code: scriptFor(call, found.path) } } : call;
    },
    // A server is `connected` before its tools are registered, and no event tells when they are.
    awaitMcp: (names, giveUpMs = Number.POSITIVE_INFINITY) =>
      host.connection.within(`offer the MCP tools ${names.join(", ")}`, undefined, async (signal) => {
        for (const began = performance.now(); performance.now() - began < giveUpMs; ) {
          const ids = (await list()).map(({ id }) => id);
          if (names.every((name) => ids.includes(name))) return;
          await delay(MCP_POLL_MS, undefined, { signal });
        }
      }),
  };
}

const offers = ({ tools }: ModelRequest, tool: string): boolean => tools.some(({ name }) => name === tool);
