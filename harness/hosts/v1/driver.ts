import { z } from "zod";
import type { Vocabulary } from "../../../providers/types.js";
import type { Driver } from "../driver.js";
import { LOG_TAGGER, LOG_TAGGER_FILE } from "../logs.js";
import { toV1Name } from "../tool-names.js";
import { wordsOf } from "../uptake.js";
import { formatConfig, SCHEMA } from "./config.js";
import { WITNESS, WITNESS_FILE } from "./plugins.js";
import { forgetCredentials } from "./providers.js";
import { purposeOf } from "./purpose.js";
import { tui } from "./tui.js";
import { openWorkspace } from "./workspace.js";

const frame = z.object({
  directory: z.string().optional(),
  payload: z.object({ type: z.string(), properties: z.record(z.string(), z.unknown()).default({}) }),
});

const vocabulary: Vocabulary = {
  identify(headers, conversation) {
    return {
      // Zen and Go get no `x-session-id`.
      session: headers["x-session-id"] ?? headers["x-opencode-session"] ?? null,
      parent: headers["x-parent-session-id"] ?? null,
      purpose: purposeOf(conversation),
    };
  },
  formatCall({ tool, input }) {
    const { path, agent, ...rest } = input;
    if (tool === "subagent") {
      const { resume, ...given } = rest;
      return { tool: toV1Name(tool), input: { description: "task", subagent_type: agent, task_id: resume, ...given } };
    }
    if (["read", "write", "edit"].includes(tool)) return { tool, input: { filePath: path, ...rest } };
    return { tool: toV1Name(tool), input };
  },
};

export const v1: Driver = {
  vocabulary,
  serveArgs: ["serve", "--print-logs"],
  // With `--attach` it often exits before it has printed its events, so it runs a server of its own.
  runArgs: (input, flags) =>
    "text" in input
      ? ["run", ...flags, ...wordsOf(input.text)]
      : ["run", ...flags, "--command", input.command, ...wordsOf(input.args)],
  modelsArgs: () => ["models"],
  env: (password, root) => ({
    OPENCODE_SERVER_PASSWORD: password,
    OPENCODE_TEST_MANAGED_CONFIG_DIR: `${root}/managed`,
    OPENCODE_DISABLE_LSP_DOWNLOAD: "1",
  }),
  withoutProviders: { OPENCODE_DISABLE_DEFAULT_PLUGINS: "1" },
  files: {
    [WITNESS_FILE]: WITNESS,
    [LOG_TAGGER_FILE]: LOG_TAGGER,
    "first/opencode.json": JSON.stringify({ $schema: SCHEMA, plugin: [`../${LOG_TAGGER_FILE}`] }),
    // With these two the host believes that its own npm bootstrap is done.
    "home/.config/opencode/node_modules/.keep": "",
    "home/.config/opencode/package-lock.json": '{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}',
  },
  globalConfig: {
    $schema: SCHEMA,
    snapshot: false,
    share: "disabled",
    autoupdate: false,
    lsp: false,
    formatter: false,
  },
  ready: /opencode server listening on (http:\S+)\n/,
  versionRoute: "/global/health",
  eventRoute: "/global/event",
  parseEvent(data) {
    const { directory, payload } = frame.parse(data);
    return { type: payload.type, directory, data: payload.properties };
  },
  isWorthRecording: ({ type, data }) =>
    /^(session\.(error|compacted|deleted|idle)|command\.executed|question\.)/.test(type) ||
    (type === "session.status" && JSON.stringify(data.status).includes('"retry"')),
  packageFolder: (spec) => `.cache/opencode/packages/${spec}/node_modules`,
  formatConfig,
  workspace: openWorkspace,
  tui,
  // A project's plugins are imported side by side, so ours comes first only in a project of its own.
  watchGlobals: ({ connection, sandbox }) =>
    connection.call(`GET /config?directory=${encodeURIComponent(`${sandbox.root}/first`)}`, z.unknown()),
  forgetCredentials,
  clearStorage: async () => true,
  // A signal alone skips every `dispose` hook.
  async quit(host) {
    await host.connection.call("POST /global/dispose", z.unknown());
    host.signal("SIGTERM");
  },
};
