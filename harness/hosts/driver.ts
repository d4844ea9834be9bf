import type { Vocabulary } from "../../providers/types.js";
import type { Output } from "../sandbox/output.js";
import type { Sandbox } from "../sandbox/sandbox.js";
import type { Files } from "../sandbox/tree.js";
import type { Connection } from "./connection.js";
import type { TuiDriver } from "./tui/types.js";
import type { HostEvent, Input, ProjectConfig, Workspace } from "./types.js";

/** The part of `Host` that a driver uses. */
export interface DrivenHost {
  readonly sandbox: Sandbox;
  readonly connection: Connection;
  readonly output: Output;
  readonly env: Record<string, string>;
  readonly password: string;
  readonly isAlive: boolean;
  readonly isPure: boolean;
  signal(name: NodeJS.Signals): void;
  closeInput(): void;
}

/** All that differs between the host lines. */
export interface Driver {
  vocabulary: Vocabulary;
  serveArgs: string[];
  /** The arguments of `opencode run`. `url` is that of the running server. */
  runArgs(input: Input, flags: string[], url: string): string[];
  /** The arguments of `opencode models`. */
  modelsArgs(url: string): string[];
  env(password: string, root: string): Record<string, string>;
  /** Further variables of a host that has none of its own providers. */
  withoutProviders: Record<string, string>;
  /** Written to the sandbox's root before the first launch. */
  files: Files;
  globalConfig: Record<string, unknown>;
  /** Finds the host's address in its standard output. */
  ready: RegExp;
  versionRoute: string;
  eventRoute: string;
  parseEvent(frame: unknown): HostEvent;
  /** Whether an event belongs in the evidence. Most only repeat what the transcript holds. */
  isWorthRecording(event: HostEvent): boolean;
  /** Under the home: the `node_modules` in which the host looks for an npm spec. */
  packageFolder(spec: string): string;
  formatConfig(config: ProjectConfig, root: string): Record<string, unknown>;
  workspace(host: DrivenHost, directory: string): Workspace;
  /** Has a host that several cases will share note its globals, before any of their plugins can change them. */
  watchGlobals?(host: DrivenHost): Promise<unknown>;
  /** Empties the host's credential store. */
  forgetCredentials(host: DrivenHost): Promise<void>;
  /** Deletes what plugins have stored through the host. Gives whether that succeeded. */
  clearStorage(sandbox: Sandbox, executable: string): Promise<boolean>;
  tui: TuiDriver;
  /** Asks the host to end as it does when its user quits. */
  quit(host: DrivenHost): Promise<void>;
}
