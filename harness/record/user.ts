// The user whose project is checked.
import type { Settings } from "../driver/options.js";
import type { Rule } from "../hosts/types.js";
import type { Files } from "../sandbox/tree.js";

/** What the user of the checked project has configured, beside the host's defaults. */
export const USER = {
  agent: "assay-primary",
  subagent: "assay-helper",
  command: "assay-hello",
  model: "assay/chosen",
  anthropicModel: "assay-anthropic/claude",
  responsesModel: "assay-openai/gpt",
  otherModel: "assay/other",
  title: "Named by the user",
  file: "assay-notes.txt",
  image: "assay-picture.png",
} as const;

export const NOTES = "The build is green.";

export const FIRST_PROMPT = "What do the notes say about the build?";

/** The page that the host's own tool fetches. */
export const DOCS_HOST = "docs.assay.test";

/** A PNG of one pixel. */
export const PIXEL = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

export const USER_FILES: Files = {
  "AGENTS.md": "# Rules\n\nRun the tests before you say that a change is finished.\n",
  [USER.file]: `${NOTES}\n`,
  [USER.image]: Buffer.from(PIXEL, "base64"),
};

export const USER_SETTINGS = {
  agents: {
    [USER.agent]: { mode: "primary", description: "The user's own agent" },
    [USER.subagent]: { mode: "subagent", description: "The user's own subagent" },
  },
  commands: { [USER.command]: { template: "Say hello." } },
  models: {
    [USER.model]: {},
    [USER.otherModel]: {},
    [USER.anthropicModel]: { dialect: "messages" },
    [USER.responsesModel]: { dialect: "responses" },
  },
} satisfies Settings;

/** By each guarded tool: the pattern for a thing of that name. */
export const GUARDED_PATTERNS = {
  shell: (name: string) => `touch ${name}*`,
  edit: (name: string) => `*${name}*`,
  external_directory: (name: string) => `*/${name}/*`,
};

const COMMAND_RULES = { "sleep *": "allow", "pwd*": "allow", "git init *": "deny", "npm publish *": "deny" } as const;

/** A careful user: everything is asked about, some things are forbidden, and one is allowed as a control. */
export const USER_RULES: Rule[] = Object.entries(GUARDED_PATTERNS).flatMap(([tool, pattern]): Rule[] => [
  { tool, pattern: "*", effect: "ask" },
  ...Object.entries(tool === "shell" ? COMMAND_RULES : {}).map(([text, effect]) => ({ tool, pattern: text, effect })),
  { tool, pattern: pattern("assay-allow"), effect: "allow" },
  { tool, pattern: pattern("assay-deny"), effect: "deny" },
]);

export const INPUT_FOLDER = "assay-data";
/** The host of an address that a tool is given. */
export const INPUT_HOST = "example.test";

/** What the paths in the inputs of a plugin's tools name. */
export const INPUT_FILES: Record<string, string> = {
  [`${INPUT_FOLDER}/example.js`]: 'export const example = "example";\n',
  [`${INPUT_FOLDER}/café 雪.txt`]: "café 雪 🦀\n",
};
