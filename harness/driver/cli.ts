import { z } from "zod";
import type { ModelRequest, Step } from "../../providers/index.js";
import { whyLacking } from "../hosts/features.js";
import type { Call, CliOptions, Input, StoredMessage } from "../hosts/types.js";
import { Unjudged } from "./case-run.js";
import { callEvent } from "./evidence.js";
import { qualifyModel } from "./options.js";
import type { ProjectState } from "./project-state.js";

/** One `opencode run`. It exits 0 after a refused or failed call too, so judge by `calls`. */
export interface CliRun {
  exit: number;
  stdout: string;
  stderr: string;
  /** The JSON lines of its output. */
  events: CliEvent[];
  /** The model's last words, as printed. */
  text: string;
  /** What the host stored of its session. */
  calls: Call[];
  messages: StoredMessage[];
  /** What the model was sent, for child sessions too, titles aside. */
  requests: ModelRequest[];
}

const cliEvent = z.looseObject({
  type: z.string(),
  sessionID: z.string().optional(),
  part: z.looseObject({ text: z.string().optional() }).optional(),
});
export type CliEvent = z.infer<typeof cliEvent>;

export async function runCli(state: ProjectState, input: Input, steps: Step[], options: CliOptions): Promise<CliRun> {
  const { lease, provider, journal, workspace } = state;
  const { host } = lease;
  const lacking = "command" in input && whyLacking(host.binary.version, "cli-command");
  if (lacking) throw new Unjudged("not-applicable", lacking);

  const args = host.driver.runArgs(input, flagsOf(options), host.connection.url);
  const first = provider.requests.length;
  journal.placeholder(host.connection.url, "<host>");
  journal.action("opencode run", args);
  provider.script(null, steps);
  const { leftovers, ...finished } = await host.runClient(args, state.directory, options.signal);
  lease.account(leftovers);
  for (const stream of ["stdout", "stderr"] as const) {
    if (finished[stream]) journal.record({ kind: "log", source: `opencode run ${stream}`, text: finished[stream] });
  }

  const requests = provider.requests.slice(first).filter(({ purpose }) => purpose !== "title");
  const session = requests.find(({ parent }) => !parent)?.session;
  provider.finish(session ?? null);
  const messages = session ? await workspace.sessions.messages(session) : [];
  const calls = messages.flatMap((message) => message.calls);
  for (const call of calls) journal.record(callEvent(String(session), call));
  const events = finished.stdout.split("\n").flatMap(parseEvent);
  const text = events.findLast(({ type }) => type === "text")?.part?.text ?? "";
  return { ...finished, events, text, calls, messages, requests };
}

/** The lines that `opencode models` prints. */
export async function listModels({ lease, journal, directory }: ProjectState): Promise<string[]> {
  const { host } = lease;
  journal.action("opencode models");
  const { exit, stdout, stderr, leftovers } = await host.runClient(
    host.driver.modelsArgs(host.connection.url),
    directory,
  );
  lease.account(leftovers);
  if (exit !== 0) throw new Error(`\`opencode models\` exited with code ${exit}: ${stderr.trim()}`);
  return stdout.split("\n").filter(Boolean);
}

const flagsOf = ({ agent, model, auto, flags = [] }: CliOptions): string[] => [
  ...["--format", "json", "--title", "A case"],
  ...(agent ? ["--agent", agent] : []),
  ...(model ? ["--model", qualifyModel(model)] : []),
  ...(auto ? ["--auto"] : []),
  ...flags,
];

// A plugin's own output lands between the events.
function parseEvent(line: string): CliEvent[] {
  try {
    return [cliEvent.parse(JSON.parse(line))];
  } catch {
    return [];
  }
}
