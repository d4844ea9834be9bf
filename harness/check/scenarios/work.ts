import type { Action, History } from "../../record/actions.js";
import { DOCS_HOST, PIXEL, USER } from "../../record/user.js";
import { ACTIONS, offeredOnly, prompt } from "../explore/vocabulary.js";
import { wordsOfSource } from "../explore/words.js";
import { defineScenario } from "../scenario.js";

const WORDS_IN_A_PROMPT = 60;

/** A working session with every tool of the host and an MCP server's, and one with the words that the plugin looks for. */
export default defineScenario({
  name: "work",
  when: "use",
  hasBaseline: true,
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
  async play({ project, playAll, hasPlugin, cellContext, seen: { conversation: offered = [], histories } }) {
    if (!histories?.hasHooks) return null;
    // A plugin that has dropped the user's command is for "keeps the user's config" to report.
    const hasCommand = (await project.commands()).some(({ name }) => name === USER.command);
    const later: Action[] = [{ kind: "fork" }, ...(hasCommand ? [ACTIONS.command] : []), ACTIONS.overflow];
    const all: Record<string, History> = { work: { actions: [offeredOnly(ACTIONS.work, offered), ...later] } };
    const words = hasPlugin ? wordsOfSource(cellContext).slice(0, WORDS_IN_A_PROMPT).join(" ") : "";
    if (words) {
      const actions = [prompt(words, [{ say: "Very well." }], { invokes: true }), ACTIONS.stopAnswer];
      all["the plugin's own words"] = { actions: [...actions, prompt("Go on.", [{ say: words }], { invokes: true })] };
    }
    await playAll(all);
    return null;
  },
});
