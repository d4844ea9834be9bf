import { createHash } from "node:crypto";
import {
  type BdCall,
  type Call,
  type CellInfo,
  call,
  execute,
  expect,
  type Fixtures,
  hold,
  type ModelRequest,
  type OpenOptions,
  type Project,
  type Session,
  say,
} from "opencode-assay";

/** A project with an empty tracker, in which the plugin admits the cell's bd. */
export function openBeads(open: Fixtures["open"], cell: CellInfo, settings: OpenOptions = {}): Promise<Project> {
  return open({ beads: true, ...settings, options: { minimumBd: cell.bd, ...settings.options } });
}

/** The model calls a typed operation by its own route: inside `execute` on 2.x, as a tool on 1.x. */
export function op(cell: CellInfo, name: string, input: Record<string, unknown> = {}) {
  return cell.has("code-mode")
    ? execute(`return await tools.beads.${name}(${JSON.stringify(input)})`)
    : call(`beads_${name}`, input);
}

export const resultOf = ({ output }: Call) => JSON.parse(output);

/** Runs a turn of one request, and gives that request. */
export async function ask(session: Session): Promise<ModelRequest> {
  const [request] = (await session.prompt("go on", [say("ok")])).requests;
  return request;
}

export async function stopMidAnswer(session: Session): Promise<void> {
  const held = hold(say("never"));
  const running = session.start("think", [held]);
  await held.reached;
  await session.stop();
  await running.done;
}

/** All that the plugin added to a request's system text, or "". */
export function beadsText(request: ModelRequest): string {
  return /^<beads-[\s\S]*<\/beads-\w+>/m.exec(request.system.join("\n"))?.[0] ?? "";
}

/** The content of each `<beads-NAME>` element anywhere in a request. */
export function elements(request: ModelRequest, name: string): string[] {
  const pattern = new RegExp(`^<beads-${name}(?: [^>]*)?>\\n([\\s\\S]*?)\\n</beads-${name}>`, "gm");
  return Array.from(request.text.matchAll(pattern), (match) => match[1]);
}

/** The output of prime that a request gave the model last. */
export const primeIn = (request: ModelRequest) => elements(request, "prime").at(-1) ?? elements(request, "context")[0];

/** What the plugin put after a request's history, or "". Earlier updates stand further up. */
export function newsIn({ messages }: ModelRequest): string {
  return /^<beads-update>\n.*<\/beads-update>$/ms.exec(messages.at(-1)?.text ?? "")?.[0] ?? "";
}

/** Each request has the tools and the system text of the one before it, and begins with that one's messages. */
export function expectToExtend(requests: ModelRequest[]): void {
  for (const [at, later] of requests.slice(1).entries()) {
    const { system, tools, messages } = requests[at];
    const start = later.messages.slice(0, messages.length);
    expect([later.system, later.tools, start], "a request extends the one before it").toEqual([
      system,
      tools,
      messages,
    ]);
  }
}

export function gapsOf(request: ModelRequest) {
  const lines = elements(request, "recovery").join("\n").split("\n");
  return lines.filter((line) => line.startsWith("{")).map((line) => JSON.parse(line));
}

/** Worked out from the rule, not taken from the plugin. */
export function actorOf(session: string, agent = "build"): string {
  const digest = createHash("sha256").update(`${session}\0${agent}`).digest("hex").slice(0, 12);
  return `opencode:${agent.replace(/[^A-Za-z0-9._-]/g, "-").slice(0, 24)}:${digest}`;
}

/** The subcommand of each call, such as `["version", "context", "prime"]`. */
export const subcommands = (calls: BdCall[]): string[] => calls.map(({ argv }) => argv[0]);

/** The plugin's diagnostics so far, without their tag. The host's output can lag behind the turn. */
export function logLines(project: Project, code = ""): string[] {
  const { stdout, stderr } = project.output();
  const lines = Array.from(`${stdout}\n${stderr}`.matchAll(/\[oc-beads\] (.*)/g), (match) => match[1]);
  return lines.filter((line) => line.startsWith(code));
}
