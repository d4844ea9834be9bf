// A case for each effect, which fails where the plugin does not have it.
import type { PluginEffect } from "../../ledger/profile.js";
import { PROJECT } from "../../record/actions.js";
import { literal } from "../../record/case-text.js";
import { callOfProbe, filesOfProbes } from "../../record/probes.js";
import { BLOCKED } from "./guards.js";
import { CODE_MODE, TEXT_PLACES } from "./places.js";

const SHORTEST_QUOTE = 4;
const LONGEST_QUOTE = 80;

const HELLO = 'const turn = await session.prompt("Hello.", [say("Hello.")]);';
const AT_REST = [HELLO, "await project.rest();"];

/** The body of a case that takes `open`. `from` is a folder to copy into its project. Some effects have none. */
export function bodyOfEffect(effect: PluginEffect, from?: string): string[] | undefined {
  const lines = linesOfEffect(effect);
  const files = filesOfProbes([effect.seenIn]);
  const options = {
    from,
    files: Object.keys(files).length > 0 ? files : undefined,
    clock: lines?.includes("await project.rest();") || undefined,
  };
  const given = literal(options) === "{}" ? "" : literal(options);
  return lines && [`const project = await open(${given});`, "const session = await project.session();", ...lines];
}

function linesOfEffect(effect: PluginEffect): string[] | undefined {
  const { kind, name, value, partOf = "" } = effect;
  const isListed = (list: string) =>
    `expect((await project.${list}()).map(({ name }) => name)).toContain(${literal(name)});`;
  switch (kind) {
    case "tool": {
      const tools = value === CODE_MODE ? "(await project.tools(turn.requests[0]))" : "turn.requests[0].tools";
      return [HELLO, `expect(${tools}.map(({ name }) => name)).toContain(${literal(name)});`];
    }
    case "argument": {
      const tool = partOf.replace("tool ", "");
      const path = literal(["properties", name.slice(tool.length + 1)]);
      const schema = `turn.requests[0].tools.find(({ name }) => name === ${literal(tool)})?.schema`;
      return [HELLO, `expect(${schema} ?? {}).toHaveProperty(${path});`];
    }
    case "command":
    case "agent":
      return [isListed(`${kind}s`)];
    case "guard":
      return value === BLOCKED
        ? [probeLine(effect.seenIn), 'expect(turn.calls[0].status).not.toBe("completed");']
        : undefined;
    case "variable": {
      const command = `test -n "\${${name}+set}"`;
      return [callLine("shell", { command }), "expect(turn.calls[0].exit).toBe(0);"];
    }
    case "setting":
      if (value) return [HELLO, `expect(turn.requests[0].body[${literal(name)}]).toEqual(${value});`];
      if (!name.startsWith("the header ")) return undefined;
      return [
        HELLO,
        `expect(Object.keys(turn.requests[0].headers)).toContain(${literal(name.replace("the header ", ""))});`,
      ];
    case "file":
      if (!name.startsWith("./")) return undefined;
      return [...AT_REST, `expect(await project.exists(${literal(name.slice(2))})).toBe(true);`];
    case "text":
      return linesOfText(effect);
    default:
      return undefined;
  }
}

function linesOfText({ name, value, seenIn }: PluginEffect): string[] | undefined {
  // Numbers, ids and paths may differ in another run.
  const [longest = ""] = value.split(/0|<[\w-]+>\S*/).sort((one, other) => other.length - one.length);
  const quoted = longest.trim().slice(0, LONGEST_QUOTE);
  if (quoted.length < SHORTEST_QUOTE) return undefined;
  const holds = (turn: string) =>
    `expect(${turn}.requests.map(({ text }) => text).join()).toContain(${literal(quoted)});`;
  const compacted = [HELLO, "const compaction = await session.compact();"];
  if (name === TEXT_PLACES.turn) return [HELLO, holds("turn")];
  if (name === TEXT_PLACES.compaction) return [...compacted, holds("compaction")];
  if (name === TEXT_PLACES.compacted)
    return [...compacted, 'const next = await session.prompt("Go on.", [say("Done.")]);', holds("next")];
  return name.startsWith("the result of ") ? [probeLine(seenIn), holds("turn")] : undefined;
}

function probeLine(name: string): string {
  const { tool, input } = callOfProbe(name);
  return callLine(tool, input);
}

function callLine(tool: string, input: object): string {
  const given = literal(input).replace(`"${PROJECT}`, 'project.directory + "');
  return `const turn = await session.prompt("Try it.", [call(${literal(tool)}, ${given}), maybe(say("Done."))], { answers: "once" });`;
}
