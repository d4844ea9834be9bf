export * from "../providers/steps.js";
export type { Dialect, Message, ModelRequest, ToolDefinition } from "../providers/types.js";
export type { BdCall, BdMatch, BdReply } from "./beads/calls.js";
export type { Issue, Seed, Tracker } from "./beads/tracker.js";
export type { BdWatch } from "./beads/watch.js";
export type { CliRun } from "./cases/cli.js";
export { expect } from "./cases/expect.js";
export type { CellInfo, Fixtures, SubjectInfo } from "./cases/fixtures.js";
export type { Expectations, OpenOptions, Probe, Settings } from "./cases/options.js";
export type { Project } from "./cases/project.js";
export type { Session, TurnOptions } from "./cases/session.js";
export { type CaseOptions, test } from "./cases/test.js";
export type { Answer, Prompt, RunningTurn, Turn } from "./cases/turn.js";
export type { WebPage } from "./cases/web.js";
export { type Config, defineConfig, type KnownFailure } from "./config/index.js";
export type { Feature } from "./hosts/features.js";
export type {
  AgentInfo,
  Call,
  CallStatus,
  CliOptions,
  Grant,
  PermissionRequest,
  Rule,
  SkillInfo,
  StoredMessage,
} from "./hosts/types.js";
export type { Change, Files } from "./sandbox/tree.js";
