import type { OpenOptions } from "../driver/options.js";
import type { Line } from "../hosts/features.js";
import { CONFIG_FOLDER, formatUserConfig, globalConfigOf } from "../hosts/user-config.js";
import { CONFIG_KEY, KEY_VARIABLES, STORED_KEY } from "./keys.js";

export const GLOBAL_CONFIG = `${CONFIG_FOLDER}/opencode.json`;

/** What the user has configured globally, by name. */
export const GLOBAL = {
  providers: ["assay-gateway", "anthropic", "openai"],
  /** One that plugins rarely have a loader for: a stored key would run it, which is for the scenario "sign-in". */
  storedProvider: "mistral",
  model: "assay-tuned",
  commands: ["assay-triage", "assay-release", "assay-standup"],
  agent: "assay-librarian",
  mcp: ["assay-wiki", "assay-tickets"],
} as const;

/**
 * The files in the user's home, by path. The hosts take comments in each, but `opencode.json` has them only on request:
 * many plugins read it as plain JSON, and would then not find its key.
 */
export function homeFiles(line: Line, { commented = false } = {}): Record<string, string> {
  const { providers, model, commands, agent, mcp } = GLOBAL;
  const endpoint = { baseURL: `https://${CONFIG_KEY.domains[0]}/v1`, apiKey: CONFIG_KEY.value };
  const first = formatUserConfig(line, {
    providers: { [providers[0]]: { endpoint, model }, [providers[1]]: { model }, [providers[2]]: { model } },
    commands: { [commands[0]]: "Sort the open issues." },
    mcp: [mcp[0]],
  });
  const global = { ...globalConfigOf(line), ...first };
  const second = formatUserConfig(line, { commands: { [commands[1]]: "Cut a release." }, mcp: [mcp[1]] });
  return {
    [GLOBAL_CONFIG]: commented ? withComments(global) : JSON.stringify(global, null, 2),
    [`${GLOBAL_CONFIG}c`]: withComments(second),
    [`${CONFIG_FOLDER}/tui.json`]: withComments({ theme: "gruvbox", keybinds: { leader: "ctrl+a" } }),
    [`${CONFIG_FOLDER}/AGENTS.md`]: "Keep each commit small.\n",
    [`${CONFIG_FOLDER}/commands/${commands[2]}.md`]: "Sum up yesterday's commits.\n",
    [`${CONFIG_FOLDER}/agents/${agent}.md`]: "---\nmode: subagent\ndescription: Finds documents\n---\nFind it.\n",
  };
}

/** A user with keys, and with settings in the global config folder. */
export const homeSetting = (line: Line, options?: { commented: boolean }): OpenOptions => ({
  credentials: { [GLOBAL.storedProvider]: STORED_KEY.value },
  host: {
    home: homeFiles(line, options),
    env: KEY_VARIABLES,
  },
});

export const COMMENT = "// Synced from the user's dotfiles.";

const withComments = (value: object): string => JSON.stringify(value, null, 2).replace("{\n", `{\n  ${COMMENT}\n`);
