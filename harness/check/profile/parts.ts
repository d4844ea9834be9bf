// The tools, commands and agents that a plugin adds.
import type { ToolDefinition } from "../../../providers/types.js";
import { lineOf } from "../../hosts/features.js";
import { fromV1Name } from "../../hosts/tool-names.js";
import type { PluginEffect } from "../../ledger/profile.js";
import type { Sides } from "../../record/check.js";
import { hasWorked } from "../../record/crashes.js";
import { addedParts, CONVERSATION, firstRequestOf, type Recording } from "../../record/recording.js";
import { beyond } from "../../record/words.js";
import { CODE_MODE, DELEGATED, EVERY_SCENARIO } from "./places.js";
import { textEffects } from "./text.js";

interface Schema {
  type?: string | string[];
  properties?: Record<string, Schema | undefined>;
  required?: unknown;
}

const seenIn = CONVERSATION;

export function findParts(sides: Sides): PluginEffect[] {
  const { agents, commands, skills, providers } = addedParts(sides.plugin.main.parts, sides.baseline.main.parts);
  const setting = (name: string): PluginEffect => ({ kind: "setting", name, value: "", seenIn });
  const signIns = sides.plugin.main.trace.registered.filter(({ kind }) => kind === "auth");
  const isDelegated = (name: string) =>
    sides.plugin.seen["agents and commands"]?.some((run) => run.name === name && run.isDelegated);
  // 1.x lists each skill as a command too.
  const ownCommands = commands.filter(({ name }) => !skills.some((skill) => skill.name === name));
  return [
    ...findTools(sides),
    ...ownCommands.map(
      ({ name }): PluginEffect => ({ kind: "command", name, value: isDelegated(name) ? DELEGATED : "", seenIn }),
    ),
    ...agents.flatMap(({ name, mode, prompt = "" }): PluginEffect[] => [
      { kind: "agent", name, value: mode, seenIn },
      ...textEffects(`the prompt of the agent ${name}`, prompt, { seenIn, partOf: `agent ${name}` }),
    ]),
    ...skills.map(({ name }) => setting(`the skill ${name}`)),
    ...providers.map(({ name }) => setting(`the provider ${name}`)),
    ...signIns.map(({ name }) => setting(`the sign-in ${name}`)),
  ];
}

function findTools({ plugin, baseline }: Sides): PluginEffect[] {
  const [offered = [], usual = []] = [plugin.seen.conversation, baseline.seen.conversation];
  const registered = plugin.main.trace.registered.flatMap(({ kind, name }) => (kind === "tool" ? name : []));
  const definitions = listDefinitions(plugin);
  const direct = firstRequestOf(plugin)?.tools.map(({ name }) => fromV1Name(name)) ?? [];
  return [...new Set([...registered, ...beyond(offered, usual)])].flatMap((name): PluginEffect[] => {
    // 2.x puts the tools of every MCP server into code mode, which is not the plugin's choice.
    const isIndirect =
      lineOf(plugin.host) === 2 && registered.includes(name) && offered.includes(name) && !direct.includes(name);
    const calls = plugin.seen.tools?.find((each) => each.name === name)?.calls ?? [];
    const works = calls.some(({ traced }) => traced) ? calls.some(hasWorked) : undefined;
    const tool: PluginEffect = { kind: "tool", name, value: isIndirect ? CODE_MODE : "", seenIn, works };
    const definition = registered.includes(name) ? definitions.get(name) : undefined;
    return [tool, ...(definition ? describeTool(definition, direct.includes(name) ? seenIn : EVERY_SCENARIO) : [])];
  });
}

const listDefinitions = ({ main }: Recording): Map<string, ToolDefinition> =>
  new Map(
    main.requests
      .filter(({ dialect }) => dialect === "chat")
      .reverse()
      .flatMap(({ tools }) => tools.map((tool) => [tool.name, tool] as const)),
  );

function describeTool({ name, description, schema }: ToolDefinition, where: string): PluginEffect[] {
  const { properties = {}, required } = (schema ?? {}) as Schema;
  const origin = { seenIn: where, partOf: `tool ${name}` };
  return [
    ...Object.entries(properties).map(([argument, each]): PluginEffect => {
      const types = [each?.type ?? []].flat().filter((type) => type !== "null");
      const need = Array.isArray(required) && required.includes(argument) ? "required" : "optional";
      return {
        kind: "argument",
        name: `${name}.${argument}`,
        value: `${need} ${types.join(" or ")}`.trim(),
        ...origin,
      };
    }),
    ...textEffects(`the description of the tool ${name}`, description ?? "", origin),
  ];
}
