import { call, execute, type Fixtures, type ModelRequest, type Rule, type Turn } from "opencode-assay";

export const TYPED = "fixtures/probes/typed";
export const TICKET = "fixtures/probes/ticket";
export const SCREEN = "fixtures/probes/screen";
export const COMMAND = "fixtures/probes/command";
export const LIFECYCLE = "fixtures/probes/lifecycle";
/** Models that every pinned host has in its catalog. Zen's speaks Responses. */
export const ZEN = "opencode/gpt-5";
export const GO = "opencode-go/minimax-m3";
export const context = (text: string) => ({ path: "fixtures/probes/context", options: { text } });

/** The typed probe as a direct tool. It asks as `bd <name>` would, and creates the file <name>. */
export const typed = (name: string, workdir?: string) => call("probe_touch", { name, workdir });

/** The same operation in code mode. */
export const inner = (name: string) => execute(`return await tools.probe.inner(${JSON.stringify({ name })})`);

const rule =
  (effect: Rule["effect"]) =>
  (tool: string, pattern = "*"): Rule => ({ tool, pattern, effect });
export const allow = rule("allow");
export const ask = rule("ask");
export const deny = rule("deny");

/** A built-in provider's model has its own dialect, so such a case would be the same in every cell. */
export function inOneDialect({ cell, notApplicable }: Fixtures): void {
  if (cell.dialect !== "chat")
    notApplicable("A built-in provider chooses its own dialect, so this runs under chat alone.");
}

export const statuses = ({ calls }: Pick<Turn, "calls">) => calls.map(({ status }) => status);
export const toolsOf = ({ tools }: ModelRequest) => tools.map(({ name }) => name);
export const added = (...paths: string[]) => paths.map((path) => ({ path, change: "added" }));

export const textsOf = ({ messages }: ModelRequest, role: string) =>
  messages.filter((message) => message.role === role).map(({ text }) => text);
