// Histories and uses of a plugin, as cases that a user can paste.

import * as allSteps from "../../providers/steps.js";
import { isBuiltInTool } from "../hosts/tool-names.js";
import {
  type Action,
  ASKED_COMMAND,
  type History,
  longCommand,
  MADE_UP_ANSWER,
  type ModelStep,
  ONLINE,
  PROJECT,
  PROJECT_KINDS,
  type PromptAction,
  stepsIn,
  TASK,
  type ToolUse,
  usesIn,
} from "./actions.js";
import { rebuildFiles } from "./imported/files.js";
import { commandsOf, settingsOf } from "./imported/setting.js";
import { INPUT_FILES, INPUT_FOLDER, USER_FILES, USER_SETTINGS } from "./user.js";

/** A use of a plugin, from which a case can be written. */
export type Use =
  | { kind: "tool"; name: string; input: unknown; agent?: string; mayRefuse?: boolean }
  | { kind: "command"; name: string };

/** Source text for a value. A user's text stays text. */
export const literal = (value: unknown): string => JSON.stringify(value);

/** An error in the plugin's own words passes this. The project must be traced. */
export const NO_CRASH = [
  "const errors = project.trace.calls.flatMap(({ error, caught = [] }) => [error, ...caught]);",
  'expect(errors.filter((error) => error?.origin === "bug")).toEqual([]);',
];

const LONGEST_LINE = 100;

export function inputText(input: unknown): string {
  if (typeof input === "string" && input.includes(PROJECT)) {
    const parts = input.split(PROJECT).flatMap((part) => ["project.directory", literal(part)]);
    return parts
      .slice(1)
      .filter((part) => part !== '""')
      .join(" + ");
  }
  if (typeof input !== "object" || input === null) return literal(input);
  if (Array.isArray(input)) return `[${input.map(inputText).join(",")}]`;
  const entries = Object.entries(input).filter(([, value]) => value !== undefined);
  return `{${entries.map(([key, value]) => `${literal(key)}:${inputText(value)}`).join(",")}}`;
}

/** On one line if they fit, and otherwise each on its own. */
function listText(items: string[]): string {
  const line = items.join(", ");
  return line.length <= LONGEST_LINE
    ? line
    : `\n${items.map((item) => `  ${item.replaceAll("\n", "\n  ")},\n`).join("")}`;
}

const fileText = ([path, content]: [string, unknown]): string =>
  `${literal(path)}: ${Buffer.isBuffer(content) ? `Buffer.from("${content.toString("base64")}", "base64")` : literal(content)}`;

const named = <Value>(all: Record<string, Value>, text: string): Record<string, Value> | undefined => {
  const used = Object.entries(all).filter(([name]) => text.includes(`${name}"`));
  return used.length > 0 ? Object.fromEntries(used) : undefined;
};

export const inputFilesIn = (text: string): typeof INPUT_FILES | undefined =>
  text.includes(`${INPUT_FOLDER}"`) ? INPUT_FILES : named(INPUT_FILES, text);

const optionsText = (options: object): string => (literal(options) === "{}" ? "" : literal(options));

/** The body of a case that takes `open` and expects this use to work. `from` is a folder to copy into its project. */
export function caseBody(use: Use | undefined, from?: string): string[] {
  const files = use?.kind === "tool" ? inputFilesIn(literal(use.input)) : undefined;
  // A command may go to a subagent, whose request the script has no step for.
  const expects = use?.kind === "command" && "expects: { extraRequests: true }";
  const trace = use?.kind === "tool" && use.mayRefuse && "trace: true";
  const settings = [from && `from: ${literal(from)}`, files && `files: ${literal(files)}`, expects, trace].filter(
    Boolean,
  );
  const agent = use?.kind === "tool" && use.agent ? `{ agent: ${literal(use.agent)} }` : "";
  const start = [
    `const project = await open(${settings.length > 0 ? `{ ${settings.join(", ")} }` : ""});`,
    `const session = await project.session(${agent});`,
  ];
  const completed = 'expect(turn.outcome).toBe("completed");';
  if (!use) return [...start, 'const turn = await session.prompt("Hello.", [say("Hello.")]);', completed];
  if (use.kind === "command") {
    return [
      ...start,
      `const turn = await session.command(${literal(use.name)}, "", [maybe(say("Done."))], { answers: "once" });`,
      completed,
    ];
  }
  const step = `call(${literal(use.name)}, ${inputText(use.input)})`;
  return [
    ...start,
    `const turn = await session.prompt("Use the tool.", [${step}, say("Done.")], { answers: "once" });`,
    ...(trace
      ? ["expect(turn.calls).toHaveLength(1);", ...NO_CRASH]
      : ['expect(turn.calls[0].status).toBe("completed");']),
  ];
}

export const caseText = (title: string, body: string[], fixtures = "open"): string =>
  [
    `test(${literal(title)}, async ({ ${fixtures} }) => {`,
    ...body.map((line) => `  ${line.replaceAll("\n", "\n  ")}`),
    "});",
  ].join("\n");

const NAMES = ["expect", "followIds", "recordedShell", "test", ...Object.keys(allSteps)].sort();

/** Cases as a file, with the imports that they need. */
export function withImports(code: string): string {
  const names = NAMES.filter((name) => new RegExp(`(?<!\\w\\.?|\\)\\.)${name}(\\(|\\.\\w+\\()`).test(code));
  return `import { ${names.join(", ")} } from "opencode-assay";\n\n${code}`;
}

/**
 * The body of a case that plays a history. Lines that follow it have `project`, `session` and the last `turn`.
 * `from` is a folder with the files of an imported one.
 */
export function historyBody(history: History, from?: string): string[] {
  const { session, actions, place, isImported } = history;
  const text = literal([session, actions]);
  const rebuilt = isImported && rebuildFiles(actions, from !== undefined);
  const files = Object.entries({ ...named(USER_FILES, text), ...inputFilesIn(text), ...rebuilt }).map(fileText);
  const asks = /"declines":true|"stop":"a permission prompt"/.test(text);
  const options = {
    ...Object.fromEntries(Object.entries(USER_SETTINGS).map(([key, all]) => [key, named<unknown>(all, text)])),
    ...(session?.model && !(session.model in USER_SETTINGS.models) && { models: { [session.model]: {} } }),
    permissions: asks ? [{ tool: "shell", pattern: "echo *", effect: "ask" }] : undefined,
    ...(place && PROJECT_KINDS[place]),
    snapshots: text.includes('"kind":"undo"') ? false : undefined,
    todos: text.includes('"tool":"todowrite"') || undefined,
    clock: true,
    ...(isImported && { ...settingsOf(history), from }),
    expects: { extraRequests: true, unusedSteps: true, unknownHosts: isImported },
  };
  const settings = [
    ...(files.length > 0 ? [`files: {${listText(files)}}`] : []),
    ...Object.entries(options).flatMap(([key, value]) => (value === undefined ? [] : `${key}: ${literal(value)}`)),
    ...(place === ONLINE ? [`services: { "*": () => Response.json(${literal(MADE_UP_ANSWER)}) }`] : []),
    ...(isImported ? [`...recordedShell([${listText(commandsOf(history).map(literal))}])`] : []),
  ];
  return [
    `const project = await open({${listText(settings)}});`,
    ...(actions.flatMap(usesIn).some(mayHaveIds) ? ["const callWithIds = followIds(project);"] : []),
    `let session = await project.session(${optionsText(session ?? {})});`,
    "let turn;",
    ...actions.flatMap((action, at) => [
      ...actionLines(action, optionsText(session ?? {}), at),
      ...(actions[at + 1]?.atOnce || !("steps" in action || "args" in action) ? [] : ["await project.rest();"]),
    ]),
  ];
}

function actionLines(action: Action, sessionOptions: string, at: number): string[] {
  const another = `session = await project.session(${sessionOptions});`;
  switch (action.kind) {
    case "prompt":
      return promptLines(action, at);
    case "command":
      return [
        `turn = await session.command(${literal(action.name)}, ${literal(action.args)}, [say("Done.")], { answers: "once" });`,
      ];
    case "agent":
      return [`await session.switchAgent(${literal(action.name)});`];
    case "model":
      return [`await session.switchModel(${literal(action.name)});`];
    case "compaction":
      return ["turn = await session.compact();"];
    case "restart":
      return ["await project.restart();"];
    case "undo":
    case "redo":
      return [`await session.${action.kind}();`];
    case "fork":
      return ["session = await session.fork();"];
    case "delete":
      return ["await session.delete();", another];
    case "new session":
      return [another];
  }
}

function promptLines(action: PromptAction, at: number): string[] {
  const stop = stepsIn(action).find((step) => "stop" in step)?.stop;
  const [held, running, marker] = [`held${at}`, `running${at}`, `started-${at}`];
  const stops = {
    "the answer": [held, `await ${held}.reached;`],
    "a command": [`shell(${literal(longCommand(marker))})`, `await project.untilExists("${marker}");`],
    "a permission prompt": [`shell(${literal(ASKED_COMMAND)})`, `await ${running}.permission();`],
  };
  const [stopStep = "", reached = ""] = stops[stop ?? "the answer"];
  const steps = stepsText(action.steps, stopStep);
  const answers = stop === "a permission prompt" ? undefined : action.declines ? "reject" : "once";
  const asksUser = literal(action.steps).includes('"tool":"question"');
  const given = literal({ answers, files: action.files });
  const replies = 'replies: ({ choices }) => choices[0] ?? "Yes"';
  const options = asksUser ? `{ ${replies}, ${given.slice(1)}` : given;
  const start = (text: string, script: string) => `session.start(${literal(text)}, ${script}, ${options})`;
  if (!stop && !action.queued) return [`turn = await session.prompt(${literal(action.text)}, ${steps}, ${options});`];
  return [
    ...(stopStep === held ? [`const ${held} = hold(say("Let me think."), { midStream: true });`] : []),
    `const ${running} = ${start(action.text, action.queued ? `[${held}]` : steps)};`,
    reached,
    ...(action.queued
      ? [`const next${at} = ${start(action.queued, steps)};`, `await next${at}.accepted;`, `${held}.release();`]
      : ["await session.stop();"]),
    `turn = await ${action.queued ? `next${at}` : running}.done;`,
  ];
}

function stepsText(steps: ModelStep[], stop: string): string {
  const thinking = (thought: string | undefined, text: string) =>
    thought ? `reasoning(${literal(thought)}, ${text})` : text;
  const stepText = (step: ModelStep): string => {
    if ("say" in step)
      return thinking(step.thought, `say(${literal(step.say)}${step.times ? `.repeat(${step.times})` : ""})`);
    if ("fault" in step) return `fault.${step.fault}()`;
    if ("summary" in step) return "maybe(summary())";
    if ("stop" in step) return stop;
    if ("calls" in step) {
      const calls = [...(step.remark ? [`say(${literal(step.remark)})`] : []), ...step.calls.map(callText)];
      return thinking(step.thought, calls.length > 1 ? `together(${listText(calls)})` : calls.join(""));
    }
    const resume = step.resumes ? ", { resume: (await session.children()).at(-1)?.id }" : "";
    return `subagent(${literal(step.subagent)}, ${literal(step.task ?? TASK)}, ${stepsText(step.steps, stop)}${resume})`;
  };
  return `[${listText(steps.map(stepText))}]`;
}

const mayHaveIds = ({ tool, recorded }: ToolUse): boolean => recorded !== undefined && !isBuiltInTool(tool);

function callText(use: ToolUse): string {
  const given = `${literal(use.tool)}, ${inputText(use.input)}`;
  return mayHaveIds(use) ? `callWithIds(${given}, ${literal(use.recorded?.output)})` : `call(${given})`;
}
