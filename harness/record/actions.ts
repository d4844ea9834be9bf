// All that a user, a model and the world can do to a session, as data: it can be generated, shrunk and printed.
import type { CallStatus, SessionOptions } from "../hosts/types.js";
import { quote } from "./words.js";

/** Stands for the project's folder in an input. */
export const PROJECT = "<project>";

/** What a tool is given for a text of which nothing is known. */
export const PLAIN_TEXT = "example";

/** The files that histories write begin so. The user's rules allow them. */
export const SCRATCH_PREFIX = "assay-allow";
/** The file that the model writes and edits. Sessions share a project, so each turn is played with one of its own. */
export const DRAFT_NAME = `${SCRATCH_PREFIX}.draft`;
/** What a subagent is asked, and the commands during which the user presses Stop. */
export const TASK = "Look around.";
export const ASKED_COMMAND = "echo waiting";
export const longCommand = (marker: string): string => `touch ${marker} && sleep 600`;

export interface ToolUse {
  tool: string;
  input: Record<string, unknown>;
  /** What came of it in the session that it was imported from. */
  recorded?: { status: CallStatus; output: string; exit?: number };
}

/** One response of the model, or the moment at which the user presses Stop. */
export type ModelStep =
  | { say: string; times?: number; thought?: string }
  | { calls: ToolUse[]; thought?: string; remark?: string }
  | { subagent: string; steps: ModelStep[]; resumes?: boolean; task?: string }
  | { fault: "badRequest" | "rateLimit" | "overflow" }
  | { summary: true }
  | { stop: "the answer" | "a command" | "a permission prompt" };

export interface PromptAction {
  kind: "prompt";
  text: string;
  steps: ModelStep[];
  files?: string[];
  /** In an imported history: the text of each of these files, or null for an image. */
  attached?: Record<string, string | null>;
  /** The user declines each permission prompt. The default is to allow it. */
  declines?: boolean;
  /** Its calls are meant to fail, or are declined. */
  fails?: boolean;
  /** A second prompt, which is sent while the model answers. */
  queued?: string;
  /** It calls on the plugin, by a tool or by words of its own, so what the plugin then does may be its purpose. */
  invokes?: boolean;
}

/** After each action the plugin comes to rest, and its timers are brought forward, unless the next one is `atOnce`. */
export type Action = { atOnce?: boolean } & (
  | PromptAction
  | { kind: "command"; name: string; args: string; invokes?: boolean }
  | { kind: "agent" | "model"; name: string; invokes?: boolean }
  | { kind: "compaction" | "restart" | "undo" | "redo" | "fork" | "delete" | "new session" }
);

export interface History {
  /** How the session begins. */
  session?: Pick<SessionOptions, "agent" | "model" | "title">;
  actions: Action[];
  /** The default is a git repository. */
  place?: keyof typeof PROJECT_KINDS;
  /** It is a user's exported session, whose shell commands must not run. */
  isImported?: boolean;
}

const WORKTREE = "main/.git/worktrees/project";

export const ONLINE = "online, and every service gives a made-up answer";

const ITEM = Object.fromEntries(["id", "name", "title", "text", "content", "message"].map((key) => [key, PLAIN_TEXT]));
/** A success, in the shapes that are common. */
export const MADE_UP_ANSWER = { ...ITEM, ok: true, success: true, data: [ITEM], items: [ITEM], results: [ITEM] };

/** How a project is opened that is no plain repository. Its services are away unless it is online. */
export const PROJECT_KINDS = {
  [ONLINE]: {},
  "outside git": { git: false },
  "a worktree": {
    git: false,
    name: "project",
    host: {
      ancestor: {
        "main/.git/HEAD": "ref: refs/heads/main\n",
        "main/.git/objects/.keep": "",
        "main/.git/refs/.keep": "",
        [`${WORKTREE}/HEAD`]: "ref: refs/heads/work\n",
        [`${WORKTREE}/commondir`]: "../..\n",
        "project/.git": `gitdir: ../${WORKTREE}\n`,
      },
    },
  },
};

export const isTurn = ({ kind }: Action): boolean => kind === "prompt" || kind === "command";

/** The steps of an action, with those of its subagents. */
export function stepsIn(action: Action): ModelStep[] {
  const flatten = (steps: ModelStep[]): ModelStep[] =>
    steps.flatMap((step) => [step, ...("subagent" in step ? flatten(step.steps) : [])]);
  return action.kind === "prompt" ? flatten(action.steps) : [];
}

export const usesIn = (action: Action): ToolUse[] =>
  stepsIn(action).flatMap((step) => ("calls" in step ? step.calls : []));

export const changesFile = (action: Action): boolean =>
  usesIn(action).some(({ tool }) => tool === "write" || tool === "edit");
export const hasStop = (action: Action): boolean => stepsIn(action).some((step) => "stop" in step);
export const hasFault = (action: Action): boolean => stepsIn(action).some((step) => "fault" in step);
export const invokesPlugin = (action: Action): boolean => "invokes" in action && action.invokes === true;

/** Whether the model only answers, reads a file or hands that to a subagent. No plugin has cause to act on that. */
export function isPlain(action: Action): boolean {
  if (action.kind !== "prompt" || action.invokes || action.fails || action.queued) return false;
  const steps = stepsIn(action);
  const calls = steps.flatMap((step) => ("calls" in step ? step.calls : []));
  const isSaid = (step: ModelStep) => "say" in step && step.say !== "" && !step.times;
  return (
    calls.length <= 1 &&
    calls.every(({ tool }) => tool === "read") &&
    steps.every((step) => isSaid(step) || "calls" in step || "subagent" in step)
  );
}

/** Whether each action has what it needs: a turn to undo or to compact, an undo to redo, a subagent to resume. */
export const isPlayable = (actions: Action[]): boolean =>
  actions.every((action, at) => {
    const start = actions.slice(0, at).findLastIndex(({ kind }) => kind === "new session" || kind === "delete") + 1;
    const earlier = actions.slice(start, at);
    const count = (wanted: Action["kind"]) => earlier.filter(({ kind }) => kind === wanted).length;
    if (action.kind === "undo") return earlier.at(-1)?.kind === "prompt";
    if (action.kind === "redo") return earlier.at(-1)?.kind === "undo";
    if (action.kind === "compaction" || action.kind === "fork")
      return count("prompt") > count("undo") && earlier.at(-1)?.kind !== "undo";
    const resumes = (each: Action) =>
      stepsIn(each).flatMap((step) => ("subagent" in step ? Boolean(step.resumes) : []));
    return !resumes(action).includes(true) || earlier.flatMap(resumes).includes(false);
  });

/** Such as `["prompt", "stop", "restart", "prompt"]`. */
export const nameActions = (actions: Action[]): string[] =>
  actions.flatMap((action) => (hasStop(action) ? [action.kind, "stop"] : action.kind));

const SENTENCES = {
  compaction: "The user compacts the session.",
  restart: "The user restarts OpenCode.",
  undo: "The user undoes the last turn.",
  redo: "The user redoes it.",
  fork: "The user forks the session, and goes on in the fork.",
  delete: "The user deletes the session, and starts another.",
  "new session": "The user starts another session.",
};

/** One line of a story. */
export function tellAction(action: Action): string {
  if (action.kind === "command") return `The user runs ${quote(`/${action.name} ${action.args}`.trim(), 60)}.`;
  if ("name" in action) return `The user switches to the ${action.kind} ${quote(action.name)}.`;
  if (action.kind !== "prompt") return SENTENCES[action.kind];
  return [
    `The user writes ${quote(action.text, 60)}${action.files ? " and attaches files" : ""}`,
    ...(action.queued ? ["the user sends another prompt meanwhile"] : []),
    ...stepsIn(action).flatMap(tellStep),
    ...(action.declines ? ["the user declines"] : []),
  ]
    .join("; ")
    .concat(".");
}

function tellStep(step: ModelStep): string[] {
  if ("calls" in step) return [`the model calls ${[...new Set(step.calls.map(({ tool }) => tool))].join(", ")}`];
  if ("subagent" in step) return [`the model ${step.resumes ? "resumes" : "starts"} a subagent`];
  if ("stop" in step) return [`the user presses Stop during ${step.stop}`];
  if ("fault" in step) return [step.fault === "overflow" ? "the context overflows" : "the provider gives an error"];
  if ("summary" in step) return [];
  if (step.say === "") return ["the model answers with nothing"];
  return step.say.endsWith("?") ? ["the model ends with a question"] : [];
}
