import { z } from "zod";
import type { Vocabulary } from "../../../providers/types.js";
import type { Driver } from "../driver.js";
import { HarnessError } from "../errors.js";
import { wordsOf } from "../uptake.js";
import { formatConfig } from "./config.js";
import { forgetCredentials } from "./providers.js";
import { purposeOf } from "./purpose.js";
import { clearStorage } from "./storage.js";
import { TOOL_LISTER, TOOL_LISTER_FILE } from "./tools.js";
import { tui } from "./tui.js";
import { openWorkspace } from "./workspace.js";

const frame = z.object({
  type: z.string(),
  location: z.object({ directory: z.string() }).nullish(),
  data: z.record(z.string(), z.unknown()).default({}),
});

const vocabulary: Vocabulary = {
  identify(headers, conversation) {
    return {
      // The other session headers name the parent of a child, and the source of a fork.
      session: headers["x-opencode-session-id"] ?? null,
      parent: headers["x-opencode-parent-session-id"] ?? null,
      purpose: purposeOf(conversation),
    };
  },
  formatCall({ tool, input }) {
    const { resume, ...given } = input;
    if (tool === "subagent") return { tool, input: { description: "task", sessionID: resume, ...given } };
    if (tool === "skill") return { tool, input: { id: input.name } };
    return { tool, input };
  },
};

export const v2: Driver = {
  vocabulary,
  serveArgs: ["serve", "--stdio", "--print-logs", "--log-level", "warn"],
  runArgs(input, flags, url) {
    const words = wordsOf("text" in input ? input.text : "");
    if (words.includes("--")) {
      throw new HarnessError("`opencode run` 2.x garbles a message in which a word starts with a dash. Reword it.");
    }
    // Without `--server` it would start a service that outlives it.
    return ["run", "--server", url, ...flags, ...words];
  },
  modelsArgs: (url) => ["models", "--server", url],
  env: (password) => ({ OPENCODE_PASSWORD: password, OPENCODE_DISABLE_FREE_MODELS: "1" }),
  withoutProviders: {},
  files: { [TOOL_LISTER_FILE]: TOOL_LISTER },
  globalConfig: {
    snapshots: false,
    // These three would probe ports of the machine.
    plugins: ["-opencode.provider.ollama", "-opencode.provider.lmstudio", "-opencode.provider.vllm"],
  },
  ready: /^\{"url":"(http:[^"]+)"\}\n/m,
  versionRoute: "/api/info",
  eventRoute: "/api/event",
  parseEvent(raw) {
    const { type, location, data } = frame.parse(raw);
    return { type, directory: location?.directory, data };
  },
  isWorthRecording: ({ type }) =>
    /^session\.(execution\.(?!started)|retry\.|compaction\.(ended|failed)|deleted)/.test(type),
  packageFolder: (spec) => `.cache/opencode/npm/${spec}/1/node_modules`,
  formatConfig,
  workspace: openWorkspace,
  tui,
  forgetCredentials,
  clearStorage,
  quit: async (host) => host.closeInput(),
};
