import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { read, say, shell, together, write } from "../../../../providers/steps.js";
import { HostError } from "../../../hosts/errors.js";
import type { TracedCall } from "../../../hosts/tracing/types.js";
import { LOOPBACK, REDIRECT_VARIABLE } from "../../../hosts/tracing/variables.js";
import type { Project } from "../../../index.js";
import { KEY_VARIABLES } from "../keys.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import { causeOf } from "../turns.js";
import { FIRST_PROMPT, USER } from "../user.js";
import habits from "./habits.js";

/** How long a plugin may wait for a silent service. Both lie between the time limits that plugins usually choose. */
export const LONGEST_WAIT_MS = { start: 8000, turn: 4000 };

/** One part of the scenario: the plugin's calls that the host awaited, and why it did not end well. */
export interface Stage {
  calls: TracedCall[];
  failure?: string;
}

export interface Offline {
  /** The hosts and ports that the plugin tried. */
  services: string[];
  start: Stage;
  silent?: Stage;
  away?: Stage;
}

/**
 * Starts a host while every service takes the connection and never answers, plays a turn so, and another while every
 * service refuses. Gives null for a plugin that reached for none.
 */
export default defineScenario({
  name: "offline",
  host: "untouched",
  baseline: false,
  async play(context): Promise<Offline | null> {
    const seen = await context.resultOf(habits);
    if (!seen) return context.fixtures.blocked("Not judged, because a turn failed first. Fix the failed check.");
    const local = seen.connections.filter((target) => LOOPBACK.test(target.replace(/:\d+$/, "")));
    const ports = await closedPorts(local.map((target) => Number(target.split(":").at(-1))));
    if (ports.length === 0 && local.length === seen.connections.length && !seen.hasTraffic) return null;
    const outage = new Outage();
    try {
      return await playOffline(context, outage, ports);
    } finally {
      outage.close();
    }
  },
});

async function playOffline(context: ScenarioContext, outage: Outage, ports: number[]): Promise<Offline> {
  const port = await outage.listen();
  const redirects = JSON.stringify(Object.fromEntries(ports.map((each) => [each, port])));
  let project: Project;
  try {
    outage.silence(LONGEST_WAIT_MS.start + 1000);
    const host = { env: { ...KEY_VARIABLES, [REDIRECT_VARIABLE]: redirects } };
    project = await context.open({ trace: true, host, services: { "*": (request) => outage.serve(request) } });
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return { services: [...outage.names], start: { calls: [], failure: error.message } };
  }
  const { error } = (await project.plugins()).find(({ status }) => status !== "active") ?? {};
  const start = { calls: awaitedCalls(project, 0), failure: error };
  outage.silence();
  const silent = error ? undefined : await playTurn(context, project);
  outage.refuse();
  const away = silent && !isStalled(silent.calls) && !silent.failure ? await playTurn(context, project) : undefined;
  await project.shutdown("SIGKILL");
  return { services: [...outage.names, ...ports.map((each) => `localhost:${each}`)], start, silent, away };
}

/** Plays a turn with the host's own tools, and gives up on it once one call has held it up for too long. */
async function playTurn({ turnsIn }: ScenarioContext, project: Project): Promise<Stage> {
  const since = Date.now();
  const turns = turnsIn(project);
  const [notes, draft] = [join(project.directory, USER.file), join(project.directory, "assay-draft.txt")];
  const steps = [together(read(notes), shell("echo offline"), write(draft, "A draft.\n")), say("It is green.")];
  let stage: Stage | undefined;
  const end = (failure?: string): void => {
    stage ??= { calls: awaitedCalls(project, since), failure };
  };
  void turns
    .session()
    .then((session) => turns.attempt(session, FIRST_PROMPT, steps))
    .then(
      (turn) => end(turn?.outcome === "failed" ? `the turn failed${causeOf(turn)}` : undefined),
      (error: Error) => end(error.message),
    );
  while (!stage) {
    await delay(50);
    if (isStalled(awaitedCalls(project, since))) end();
  }
  return stage;
}

/** With the time so far of those that have not returned. The hosts do not wait for an `event` hook. */
const awaitedCalls = ({ trace }: Project, since: number): TracedCall[] =>
  trace.calls
    .filter(({ kind, name, startedAt }) => ["setup", "hook"].includes(kind) && name !== "event" && startedAt >= since)
    .map(({ args: _, ...call }) => ({ ...call, ms: call.ms ?? Date.now() - call.startedAt }));

const isStalled = (calls: TracedCall[]): boolean => calls.some(({ ms = 0 }) => ms >= LONGEST_WAIT_MS.turn);

/** A port that is open belongs to the host, to the scripted model or to a server of the plugin's own. */
async function closedPorts(ports: number[]): Promise<number[]> {
  const probes = [...new Set(ports)].map(async (port) => {
    const socket = connect(port, "127.0.0.1");
    const closed = await once(socket, "connect").then(
      () => [],
      () => [port],
    );
    socket.destroy();
    return closed;
  });
  return (await Promise.all(probes)).flat();
}

/** Plays every service, by name or on a port of this machine, as silent or as away. */
class Outage {
  readonly names = new Set<string>();
  readonly #server = createServer((socket) => {
    socket.on("error", () => {});
    void this.#hold().then(() => socket.destroy());
  });
  /** Set while the services are silent. */
  #waiting?: (() => void)[];
  #limitMs?: number;
  #timer?: NodeJS.Timeout;

  async listen(): Promise<number> {
    await once(this.#server.listen(0, "127.0.0.1"), "listening");
    return (this.#server.address() as AddressInfo).port;
  }

  async serve({ url }: Request): Promise<Response> {
    this.names.add(new URL(url).hostname);
    await this.#hold();
    return Response.error();
  }

  /** With a limit, the services refuse from that long after the first request, so that whatever waits can go on. */
  silence(limitMs?: number): void {
    clearTimeout(this.#timer);
    this.#waiting ??= [];
    this.#limitMs = limitMs;
  }

  refuse(): void {
    clearTimeout(this.#timer);
    for (const drop of this.#waiting ?? []) drop();
    this.#waiting = undefined;
  }

  close(): void {
    this.refuse();
    this.#server.close();
  }

  async #hold(): Promise<void> {
    if (this.#limitMs) this.#timer = setTimeout(() => this.refuse(), this.#limitMs);
    this.#limitMs = undefined;
    if (this.#waiting) await new Promise<void>((drop) => this.#waiting?.push(drop));
  }
}
