export { isModelRequest } from "../providers/network/built-in.js";
export type { Service, ServiceContext, Traffic } from "../providers/network/services.js";
export * from "../providers/steps.js";
export type { Dialect, McpTools, Message, ModelRequest, ToolDefinition } from "../providers/types.js";
export type { BdCall, BdMatch, BdReply } from "./beads/calls.js";
export type { Issue, Seed, Tracker } from "./beads/tracker.js";
export type { BdWatch } from "./beads/watch.js";
export { expect } from "./cases/api/expect.js";
export type { Fixtures } from "./cases/api/fixtures.js";
export { afterAll, afterEach, beforeAll, beforeEach } from "./cases/api/hooks.js";
export { attach, type Recording, record } from "./cases/api/recording.js";
export { type CaseOptions, type Test, test, test as it } from "./cases/api/test.js";
export { describe } from "./cases/api/vitest.js";
export { type Config, defineConfig, type KnownFailure } from "./config/index.js";
export type { Additions } from "./driver/additions.js";
export type { CliRun } from "./driver/cli.js";
export type { CellInfo, SubjectInfo } from "./driver/fixtures.js";
export type { Expectations, ExtraPlugin, OpenOptions, Settings } from "./driver/options.js";
export type { Project } from "./driver/project.js";
export type { Replies, Reply } from "./driver/questions.js";
export type { Session, TurnOptions } from "./driver/session.js";
export type { SignedIn, SignInOptions } from "./driver/sign-in.js";
export type { Tui, TuiOptions } from "./driver/tui.js";
export type { Answer, Prompt, RunningTurn, Turn } from "./driver/turn.js";
export type { WebPage } from "./driver/web.js";
export type { Feature } from "./hosts/features.js";
export type { Credential, OAuthTokens, SignInMethod } from "./hosts/providers.js";
export type { Deed, PluginError, Trace, TracedCall } from "./hosts/tracing/types.js";
export type {
  AgentInfo,
  Call,
  CallStatus,
  CliOptions,
  Grant,
  LogEntry,
  OfferedTool,
  PermissionRequest,
  Question,
  Rule,
  SessionExport,
  SkillInfo,
  StoredMessage,
  Toast,
} from "./hosts/types.js";
export { followIds } from "./record/imported/ids.js";
export { type RecordedCommand, recordedShell } from "./record/imported/shell.js";
export type { Change, Files } from "./sandbox/tree.js";
