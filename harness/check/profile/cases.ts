// A case for each effect, which fails where the plugin does not have it.
import { MADE_UP_KEY } from "../../hosts/tracing/variables.js";
import type { PluginEffect } from "../../ledger/profile.js";
import type { ToolUse } from "../../record/actions.js";
import { inputFilesIn, inputText, literal } from "../../record/case-text.js";
import { ANY_COMMAND, callOfProbe, filesOfProbes, NO_FOLDER, usualResultOf } from "../../record/probes.js";
import { BLOCKED } from "./guards.js";
import { CODE_MODE, TEXT_PLACES } from "./places.js";

const SHORTEST_QUOTE = 4;
const LONGEST_QUOTE = 80;

const HELLO = 'const turn = await session.prompt("Hello.", [say("Hello.")]);';
const NEVER_RUNS = "// The command reads from a missing file, so the shell does not start it even if the guard fails.";
const REST = "await project.rest();";

/** The options of `open` that a line needs, by the words that tell so. */
const NEEDS = {
  [REST]: "clock: true",
  "project.trace": "trace: true",
  "project.traffic": 'services: { "*": () => Response.json({}) }',
  "project.requests": "expects: { extraRequests: true }",
};

/**
 * The body of a case that takes `open`. `from` is a folder to copy into its project, and `cause` a call that may set off
 * what the plugin does beyond the session. Some effects have no case.
 */
export function bodyOfEffect(
  effect: PluginEffect,
  from?: string,
  cause = callOfProbe(ANY_COMMAND),
): string[] | undefined {
  const afterwards = assertionAtRest(effect);
  const lines = afterwards ? [callLine(cause), REST, afterwards] : linesOfEffect(effect);
  if (!lines) return undefined;
  const text = lines.join();
  const files = { ...filesOfProbes([effect.seenIn]), ...inputFilesIn(text) };
  const env = Object.fromEntries((effect.madeUp ?? []).map((name) => [name, MADE_UP_KEY]));
  const options = [
    ...(from ? [`from: ${literal(from)}`] : []),
    ...(Object.keys(files).length > 0 ? [`files: ${literal(files)}`] : []),
    ...(effect.madeUp ? [`host: ${literal({ env })}`] : []),
    ...Object.entries(NEEDS).flatMap(([words, option]) => (text.includes(words) ? option : [])),
  ];
  const given = options.length > 0 ? `{ ${options.join(", ")} }` : "";
  return [`const project = await open(${given});`, "const session = await project.session();", ...lines];
}

/** For an effect whose cause the profile does not tell. */
export function assertionAtRest({ kind, name }: PluginEffect): string | undefined {
  if (kind === "file" && name.startsWith("./"))
    return `expect(await project.exists(${literal(name.slice(2))})).toBe(true);`;
  if (kind === "service" && name !== "localhost")
    return `expect(project.traffic.map(({ url }) => new URL(url).host)).toContain(${literal(name)});`;
  if (kind === "program") {
    const started = 'project.trace.calls.flatMap(({ deeds }) => deeds).filter(({ kind }) => kind === "started")';
    return `expect(${started}.map(({ target }) => target).join()).toContain(${literal(name)});`;
  }
  if (kind !== "text") return undefined;
  if (name === TEXT_PLACES.toast) return "expect(project.toasts.length).toBeGreaterThan(0);";
  return name === TEXT_PLACES.prompt ? "expect(project.requests.length).toBeGreaterThan(2);" : undefined;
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
    case "guard": {
      const probe = callOfProbe(effect.seenIn);
      const tried = [...(literal(probe).includes(NO_FOLDER) ? [NEVER_RUNS] : []), callLine(probe)];
      if (value === BLOCKED) return [...tried, 'expect(turn.calls[0].status).not.toBe("completed");'];
      const result = 'turn.requests[1].messages.find(({ role }) => role === "tool")?.text';
      return [...tried, `expect(${result}).not.toContain(${literal(usualResultOf(effect.seenIn))});`];
    }
    case "variable": {
      const command = `test -n "\${${name}+set}"`;
      return [callLine({ tool: "shell", input: { command } }), "expect(turn.calls[0].exit).toBe(0);"];
    }
    case "setting":
      if (value) return [HELLO, `expect(turn.requests[0].body[${literal(name)}]).toEqual(${value});`];
      if (name.startsWith("no tool "))
        return [
          HELLO,
          `expect(turn.requests[0].tools.map(({ name }) => name)).not.toContain(${literal(name.replace("no tool ", ""))});`,
        ];
      return [
        HELLO,
        `expect(Object.keys(turn.requests[0].headers)).toContain(${literal(name.replace("the header ", ""))});`,
      ];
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
  if (name === TEXT_PLACES.subagent) {
    const steps = '[subagent("general", "Look around.", [say("Done.")]), say("Done.")]';
    return [`const turn = await session.prompt("Delegate.", ${steps});`, holds("turn.children[0]")];
  }
  if (name === TEXT_PLACES.compaction) return [...compacted, holds("compaction")];
  if (name === TEXT_PLACES.compacted)
    return [...compacted, 'const next = await session.prompt("Go on.", [say("Done.")]);', holds("next")];
  return name.startsWith("the result of ") ? [callLine(callOfProbe(seenIn)), holds("turn")] : undefined;
}

const callLine = ({ tool, input }: ToolUse): string =>
  `const turn = await session.prompt("Try it.", [call(${literal(tool)}, ${inputText(input)}), maybe(say("Done."))], { answers: "once" });`;
