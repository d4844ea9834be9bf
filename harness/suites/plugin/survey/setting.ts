import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import type { OpenOptions } from "../../../api/options.js";
import { withheldFiles } from "../inputs.js";
import type { Params } from "../params.js";
import { USER_RULES } from "./permissions.js";

/** What the user of the surveyed project has configured, beside the host's defaults. */
export const USER = {
  agent: "assay-primary",
  subagent: "assay-helper",
  command: "assay-hello",
  model: "assay/chosen",
  anthropicModel: "assay-anthropic/claude",
  title: "Named by the user",
  file: "assay-notes.txt",
} as const;

/** The same project for both hosts. Every guard is waived, because the checks judge those facts themselves. */
export function settingFor(root: string, params: Params, subject: boolean): OpenOptions {
  const programs = params.bin.map(({ name }) => [name, realpathSync(join(root, "bin", name))] as const);
  return {
    subject,
    from: existsSync(join(root, "project")) ? "project" : undefined,
    files: { ...withheldFiles(root), [USER.file]: "The build is green.\n" },
    permissions: USER_RULES,
    agents: {
      [USER.agent]: { mode: "primary", description: "The user's own agent" },
      [USER.subagent]: { mode: "subagent", description: "The user's own subagent" },
    },
    commands: { [USER.command]: { template: "Say hello." } },
    models: { [USER.model]: {}, [USER.anthropicModel]: { dialect: "messages" } },
    host: {
      inProject: true,
      env: params.env,
      bin: Object.fromEntries(programs.map(([name, link]) => [name, { link }])),
      readable: programs.map(([, path]) => path),
    },
    expects: {
      loadFailure: true,
      ignoredConfig: true,
      extraRequests: true,
      unusedSteps: true,
      leftovers: true,
      hostFailure: true,
    },
  };
}
