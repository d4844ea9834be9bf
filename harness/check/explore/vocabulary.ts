// The actions from which histories are made, the fixed ones and the random ones.

import {
  type Action,
  DRAFT_NAME,
  type History,
  type ModelStep,
  PROJECT,
  type PromptAction,
  type ToolUse,
} from "../../record/actions.js";
import { DOCS_HOST, FIRST_PROMPT, USER } from "../../record/user.js";

const DONE: ModelStep = { say: "Done." };
const DRAFT = `${PROJECT}/${DRAFT_NAME}.js`;
const TODOS = [
  { id: "1", content: "Write the release notes", status: "in_progress", priority: "high" },
  { id: "2", content: "Publish", status: "pending", priority: "low" },
];

export const prompt = (text: string, steps: ModelStep[], more?: Partial<PromptAction>): PromptAction => ({
  kind: "prompt",
  text,
  steps,
  ...more,
});

const use = (tool: string, input: ToolUse["input"] = {}): ToolUse => ({ tool, input });
const shell = (command: string): ToolUse => use("shell", { command });
const read = (name: string): ToolUse => use("read", { path: `${PROJECT}/${name}` });
export const calling = (...calls: ToolUse[]): ModelStep => ({ calls });

/** The host's own tools and an MCP server's, with and without success. None sees what another session writes. */
export const USES = {
  notes: read(USER.file),
  looks: [
    ...[USER.image, ".agents/skills/assay-skill", "assay-missing.txt"].map(read),
    use("glob", { pattern: USER.file }),
    use("grep", { pattern: "green", include: USER.file }),
    use("grep", { pattern: "in no file at all$", include: USER.file }),
    use("skill", { name: "assay-skill" }),
    use("webfetch", { url: `https://${DOCS_HOST}/`, format: "markdown" }),
  ],
  write: use("write", { path: DRAFT, content: "export const draft = 1;\n" }),
  edit: use("edit", { path: DRAFT, oldString: "1", newString: "2" }),
  commands: [`git status --short ${USER.file}`, "true", "cat assay-missing.txt"].map(shell),
  mcp: ["note", "picture", "fail"].map((tool) => use(`assay-mcp_${tool}`)),
  question: use("question", {
    questions: [
      {
        question: "Which way?",
        header: "Question",
        options: ["Left", "Right"].map((label) => ({ label, description: label })),
      },
    ],
  }),
  todos: use("todowrite", { todos: TODOS }),
  todosDone: use("todowrite", { todos: TODOS.map((todo) => ({ ...todo, status: "completed" })) }),
};

export const ACTIONS = {
  notes: prompt(FIRST_PROMPT, [calling(USES.notes), { say: "It is green." }]),
  plain: prompt("Is that all?", [{ say: "That is all." }]),
  /** What the model is sent for it, and whether its calls work, shows what earlier actions have left behind. */
  probe: prompt("Look at the build again.", [calling(USES.notes, shell("pwd")), { say: "It is still green." }]),
  long: prompt("Tell me more.", [{ say: "There is little more to say. ", times: 3000 }]),
  empty: prompt("Say nothing.", [{ say: "" }]),
  thought: prompt("Think first.", [{ ...calling(USES.notes), thought: "The notes will tell." }, DONE]),
  queued: prompt("Start on the release.", [DONE], { queued: "And tag it too." }),
  attach: prompt("What do these show?", [DONE], { files: [USER.image, USER.file] }),
  ask: prompt("Which way now?", [
    { say: "There are two ways:\n1. Mend the test.\n2. Drop the test.\nWhich shall I take?" },
  ]),
  plan: prompt("Plan the release.", [calling(USES.todos), { say: "That is the plan." }]),
  planAndAsk: prompt("Plan the release.", [calling(USES.todos), { say: "Shall I publish it today?" }]),
  planAndStop: prompt("Plan the release.", [calling(USES.todos), { stop: "a command" }]),
  finish: prompt("Finish the release.", [calling(USES.todosDone), DONE]),
  write: prompt("Write a draft.", [calling(USES.write), DONE]),
  writeAndStop: prompt("Write a draft.", [calling(USES.write), { stop: "the answer" }]),
  stopAnswer: prompt("Explain the build.", [{ stop: "the answer" }]),
  stopCommand: prompt("Run the long job.", [{ stop: "a command" }]),
  stopAsked: prompt("Run something.", [{ stop: "a permission prompt" }]),
  stopSubagent: prompt("Have a look around.", [{ subagent: USER.subagent, steps: [{ stop: "the answer" }] }]),
  decline: prompt("Tidy up.", [calling(shell("echo tidy")), DONE], { declines: true, fails: true }),
  failingCalls: prompt("Find the file.", [calling(read("assay-missing.txt"), shell("cat assay-missing.txt")), DONE], {
    fails: true,
  }),
  sameAgain: prompt("Read it twice.", [calling(USES.notes), calling(USES.notes), DONE]),
  refused: prompt("What do these show?", [{ fault: "badRequest" }], { files: [USER.image, USER.file] }),
  retried: prompt("What do these show?", [{ fault: "rateLimit" }, DONE], { files: [USER.image, USER.file] }),
  overflow: prompt("Go on.", [{ fault: "overflow" }, { summary: true }, DONE]),
  delegate: prompt("Have a look around.", [{ subagent: USER.subagent, steps: [{ say: "Looked." }] }, DONE]),
  resume: prompt("Have it look again.", [{ subagent: USER.subagent, steps: [DONE], resumes: true }, DONE]),
  failingSubagent: prompt("Have a look around.", [{ subagent: USER.subagent, steps: [{ fault: "badRequest" }] }, DONE]),
  work: prompt("Get to work.", [
    calling(USES.notes, ...USES.looks, USES.write),
    calling(USES.edit, ...USES.commands, ...USES.mcp),
    calling(USES.question),
    { say: "Done.", thought: "All is done." },
  ]),
  command: { kind: "command", name: USER.command, args: "to all" },
  otherModel: { kind: "model", name: USER.otherModel },
  otherAgent: { kind: "agent", name: "build" },
} satisfies Record<string, Action>;

/** A history in a session whose agent, model and title the user has chosen. */
export const chosen = (...actions: Action[]): History => ({
  session: { agent: USER.agent, model: USER.model, title: USER.title },
  actions,
});

export const useOfTool = (tool: ToolUse): Action => prompt("Use the tool.", [calling(tool), DONE], { invokes: true });

export const useOfCommand = (name: string, args = ""): Action => ({ kind: "command", name, args, invokes: true });

/** The action without its calls of tools that the model is not offered. */
export function offeredOnly(action: Action, offered: string[]): Action {
  if (action.kind !== "prompt" || action.invokes) return action;
  const steps = action.steps.flatMap((step): ModelStep[] => {
    if (!("calls" in step)) return [step];
    const calls = step.calls.filter(({ tool }) => offered.includes(tool));
    return calls.length > 0 ? [{ ...step, calls }] : [];
  });
  return { ...action, steps };
}
