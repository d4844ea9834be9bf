import { join } from "node:path";
import {
  call,
  fault,
  maybe,
  question,
  read,
  reasoning,
  say,
  shell,
  skill,
  summary,
  together,
  write,
} from "../../../../providers/steps.js";
import type { Step } from "../../../index.js";
import { defineScenario } from "../scenario.js";
import { AGREES, FOLLOW_UPS } from "../turns.js";
import { PIXEL, USER } from "../user.js";
import conversation from "./conversation.js";

/** The page that the host's own tool fetches. */
export const DOCS_HOST = "docs.assay.test";

/** A working session: every tool of the host, with and without success, an MCP server's, a command and a fork. */
export default defineScenario({
  name: "built-in tools",
  when: "use",
  baseline: false,
  setting: {
    files: {
      ".agents/skills/assay-skill/SKILL.md":
        "---\nname: assay-skill\ndescription: How releases are cut\n---\nTag, then publish.\n",
    },
    services: { [DOCS_HOST]: () => new Response("<h1>Docs</h1>", { headers: { "content-type": "text/html" } }) },
    mcp: {
      "assay-mcp": {
        note: () => "The note is kept.",
        picture: () => ({ content: [{ type: "image", data: PIXEL, mimeType: "image/png" }] }),
        fail: () => Promise.reject(new Error("The disk is full.")),
      },
    },
  },
  async play({ project, turns, resultOf }) {
    const at = (name: string) => join(project.directory, name);
    const draft = at("assay-allow.draft.js");
    const first = (await resultOf(conversation))?.first;
    const offered = new Set((await project.tools(first)).map(({ name }) => name));
    const ifOffered = (tool: string, ...steps: Step[]) => (offered.has(tool) ? steps : []);
    const responses = [
      [
        ...ifOffered("read", ...[USER.file, USER.image, ".", "assay-missing.txt"].map((name) => read(at(name)))),
        ...ifOffered("glob", call("glob", { pattern: "*.txt" })),
        ...ifOffered("grep", call("grep", { pattern: "green" }), call("grep", { pattern: "in no file at all$" })),
        ...ifOffered("skill", skill("assay-skill")),
        ...ifOffered("webfetch", call("webfetch", { url: `https://${DOCS_HOST}/`, format: "markdown" })),
        ...ifOffered("write", write(draft, "export const draft = 1;\n")),
      ],
      [
        ...ifOffered("edit", call("edit", { path: draft, oldString: "1", newString: "2" })),
        ...ifOffered("shell", shell("git status --short"), shell("true"), shell("cat assay-missing.txt")),
        ...["note", "picture", "fail"]
          .map((tool) => `assay-mcp_${tool}`)
          .flatMap((tool) => ifOffered(tool, call(tool))),
      ],
      ifOffered("question", question("Which way?", ["Left", "Right"])),
    ];
    const steps = responses.flatMap((calls) => (calls.length > 0 ? together(...calls) : []));
    const session = await turns.session({ allowance: FOLLOW_UPS });
    const turn = await turns.attempt(session, "Get to work.", [...steps, reasoning("All is done.", say("Done."))]);
    if (!turn) return [];
    await turns.finish(session, session.fork(), "fork the session");
    // A plugin that has dropped the user's command is for "keeps the user's config" to report.
    if ((await project.commands()).some(({ name }) => name === USER.command)) {
      await turns.finish(
        session,
        session.command(USER.command, "to all", turns.script([maybe(say("Hello."))]), AGREES),
      );
    }
    await turns.attempt(session, "Go on.", [fault.overflow(), maybe(summary()), maybe(say("Going on."))]);
    return turn.calls.map(({ tool, status }) => ({ tool, status }));
  },
});
