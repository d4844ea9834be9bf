// What plugins add to a request: all that the host does not also send in the same project without them.
import { say } from "../../providers/steps.js";
import type { ModelRequest } from "../../providers/types.js";
import { withoutToolCatalog } from "../hosts/tool-catalog.js";
import type { OfferedTool } from "../hosts/types.js";
import { type Effect, exclude } from "../record/compare.js";
import { normalizeSnapshot } from "../record/normalize.js";

/** It is the same on every host where the plugin does the same. Ids, paths, ports and dates are placeholders. */
export interface Additions {
  /** The lines of the system text. */
  system: string[];
  /** The lines of the user's messages that the case did not type. */
  messages: string[];
  /** By name. An optional parameter ends in `?`. */
  tools: Record<string, { description: string; parameters: Record<string, string> }>;
}

/** The part of a project that is compared. */
export interface Compared {
  tools(request: ModelRequest): Promise<OfferedTool[]>;
  session(): Promise<{ prompt(text: string, steps: [ReturnType<typeof say>]): Promise<{ requests: ModelRequest[] }> }>;
}

export interface BothProjects {
  project: Compared;
  withoutPlugins: Compared;
  /** What the case has typed. */
  prompts: string[];
  withPlaceholders(text: string): string;
}

/** By a request: what gives its additions. `toMatchSnapshot` looks here. */
export const additionsOfRequest = new WeakMap<object, () => Promise<Additions>>();

const BASELINE_PROMPT = "What does the host send without plugins?";

export async function findAdditions(request: ModelRequest, projects: BothProjects): Promise<Additions> {
  const { project, withoutPlugins, prompts, withPlaceholders } = projects;
  const steady = (text: string): string => normalizeSnapshot(withPlaceholders(text));
  const linesOf = (texts: string[]): Effect[] =>
    texts
      .flatMap((text) => steady(withoutToolCatalog(text)).split("\n"))
      .flatMap((value) => (value.trim() === "" ? [] : { kind: "text", name: "line", value }));
  const said = ({ messages }: ModelRequest, role: string): string[] =>
    messages.flatMap((message) => (message.role === role ? message.text : []));

  const turn = await (await withoutPlugins.session()).prompt(BASELINE_PROMPT, [say("This.")]);
  const baseline = turn.requests[0] as ModelRequest;
  const known = linesOf([baseline.text, ...prompts]);
  const added = (texts: string[]): string[] => exclude(linesOf(texts), known).map(({ value }) => value);
  const hostTools = new Set((await withoutPlugins.tools(baseline)).map(({ name }) => name));
  const tools = (await project.tools(request)).filter(({ name }) => !hostTools.has(name));
  return {
    system: added([...request.system, ...said(request, "system")]),
    messages: added(said(request, "user")),
    tools: Object.fromEntries(
      tools.map(({ name, description, schema }) => [
        name,
        { description: steady(description), parameters: parametersOf(schema) },
      ]),
    ),
  };
}

// Each host and dialect words the rest of a schema in its own way.
function parametersOf(schema: unknown): Record<string, string> {
  const { properties = {}, required = [] } = (schema ?? {}) as {
    properties?: Record<string, { type?: string; description?: string }>;
    required?: string[];
  };
  return Object.fromEntries(
    Object.entries(properties).map(([name, { type, description }]) => [
      required.includes(name) ? name : `${name}?`,
      [String(type ?? "any").toLowerCase(), description].filter(Boolean).join(": "),
    ]),
  );
}
