export { describe } from "vitest";
export { isModelRequest } from "../providers/network/built-in.js";
export type { Service, ServiceContext, Traffic } from "../providers/network/services.js";
export * from "../providers/steps.js";
export type { Dialect, McpTools, Message, ModelRequest, ToolDefinition } from "../providers/types.js";
export type { Additions } from "./api/additions.js";
export type { CliRun } from "./api/cli.js";
export { expect } from "./api/expect.js";
export type { CellInfo, Fixtures, SubjectInfo } from "./api/fixtures.js";
export { afterAll, afterEach, beforeAll, beforeEach } from "./api/hooks.js";
export type { Expectations, ExtraPlugin, OpenOptions, Settings } from "./api/options.js";
export type { Project } from "./api/project.js";
export type { Replies, Reply } from "./api/questions.js";
export { attach, type Recording, record } from "./api/recording.js";
export type { Session, TurnOptions } from "./api/session.js";
export type { SignedIn, SignInOptions } from "./api/sign-in.js";
export { type CaseOptions, type Test, test, test as it } from "./api/test.js";
export type { Tui, TuiOptions } from "./api/tui.js";
export type { Answer, Prompt, RunningTurn, Turn } from "./api/turn.js";
export type { WebPage } from "./api/web.js";
export type { BdCall, BdMatch, BdReply } from "./beads/calls.js";
export type { Issue, Seed, Tracker } from "./beads/tracker.js";
export type { BdWatch } from "./beads/watch.js";
export { type Config, defineConfig, type KnownFailure } from "./config/index.js";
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
  SkillInfo,
  StoredMessage,
  Toast,
} from "./hosts/types.js";
export type { Change, Files } from "./sandbox/tree.js";
