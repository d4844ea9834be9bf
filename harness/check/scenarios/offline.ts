import { join } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { read, say, shell, together, write } from "../../../providers/steps.js";
import type { Project } from "../../driver/project.js";
import { HostError } from "../../hosts/errors.js";
import { isListener } from "../../hosts/hooks.js";
import type { TracedCall } from "../../hosts/tracing/types.js";
import { LOOPBACK, REDIRECT_VARIABLE } from "../../hosts/tracing/variables.js";
import { deedsOf } from "../../record/crashes.js";
import { KEY_VARIABLES } from "../../record/keys.js";
import type { Offline, OutageStage } from "../../record/seen.js";
import { findStalls, LONGEST_WAIT_MS } from "../../record/stalls.js";
import { DOCS_HOST, FIRST_PROMPT, USER } from "../../record/user.js";
import { causeOf } from "../../record/words.js";
import { closedPorts, Outage } from "../outage.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";

/** A host that stands still this long, with no call of the plugin's under way, waits for a service itself. */
const HOST_WAITS_MS = 10_000;

/**
 * Starts a host while every service takes the connection and never answers, plays a turn so, and another while every
 * service refuses.
 */
export default defineScenario({
  name: "offline",
  isUntouched: true,
  when: "read",
  async play(context) {
    const projects = await context.afterUse();
    const unasked = projects.flatMap(({ trace }) => trace.calls).filter(({ kind }) => /setup|hook/.test(kind));
    const connections = unasked.flatMap((call) => deedsOf(call, "connected"));
    const local = connections.filter((target) => LOOPBACK.test(target.replace(/:\d+$/, "")));
    const ports = await closedPorts(local.map((target) => Number(target.split(":").at(-1))));
    // No trace shows the requests of a child process, or those that the host makes for an MCP server.
    const hasTraffic = projects[0]?.traffic.some(({ url }) => new URL(url).hostname !== DOCS_HOST);
    if (ports.length === 0 && local.length === connections.length && !hasTraffic) return null;
    const names = new Set(ports.map((each) => `localhost:${each}`));
    const outages = [await playOutage(context, ports, names)];
    if (outages.some((outage) => findStalls(outage).length > 0)) outages.push(await playOutage(context, ports, names));
    return { services: [...names], outages };
  },
});

async function playOutage(context: ScenarioContext, ports: number[], names: Set<string>): Promise<Outages[number]> {
  const outage = new Outage(names);
  try {
    const port = await outage.listen();
    const redirects = JSON.stringify(Object.fromEntries(ports.map((each) => [each, port])));
    outage.silence(LONGEST_WAIT_MS.start + 1000);
    const host = { env: { ...KEY_VARIABLES, [REDIRECT_VARIABLE]: redirects } };
    const project = await context.open({ trace: true, host, services: { "*": (request) => outage.serve(request) } });
    const { error } = (await project.plugins()).find(({ status }) => status !== "active") ?? {};
    const start = { calls: awaitedCalls(project, 0), failure: error };
    outage.silence();
    const silent = error ? undefined : await playTurn(context, project);
    outage.refuse();
    const isStuck = !silent || isStalled(silent.calls) || silent.failure || silent.hostWaits;
    const away = isStuck ? undefined : await playTurn(context, project);
    await project.shutdown("SIGKILL");
    return { start, silent, away };
  } catch (error) {
    if (!(error instanceof HostError)) throw error;
    return { start: { calls: [], failure: error.message } };
  } finally {
    outage.close();
  }
}

type Outages = Offline["outages"];

/** Plays a turn with the host's own tools, and gives up on it once it has been held up for too long. */
async function playTurn({ turnsIn }: ScenarioContext, project: Project): Promise<OutageStage> {
  const [earlier, began] = [project.trace.calls.length, performance.now()];
  const turns = turnsIn(project);
  const [notes, draft] = [join(project.directory, USER.file), join(project.directory, "assay-draft.txt")];
  const steps = [together(read(notes), shell("echo offline"), write(draft, "A draft.\n")), say("It is green.")];
  let stage: OutageStage | undefined;
  const end = (ending: Omit<OutageStage, "calls">): void => {
    stage ??= { calls: awaitedCalls(project, earlier), ...ending };
  };
  void turns
    .session()
    .then((session) => turns.attempt(session, FIRST_PROMPT, steps))
    .then(
      (turn) => end({ failure: turn?.outcome === "failed" ? `the turn failed${causeOf(turn)}` : undefined }),
      (error: Error) => end({ failure: error.message }),
    );
  while (!stage) {
    await delay(50);
    if (isStalled(awaitedCalls(project, earlier))) end({});
    const isIdle = project.trace.calls.every(({ name, ms }) => ms !== undefined || isListener(name));
    if (isIdle && project.requests.length === 0 && performance.now() - began > HOST_WAITS_MS) end({ hostWaits: true });
  }
  return stage;
}

/** With the time so far of those that have not returned. The hosts do not wait for a listener. */
const awaitedCalls = ({ trace }: Project, earlier: number): TracedCall[] =>
  trace.calls
    .slice(earlier)
    .filter(({ kind, name }) => ["setup", "hook"].includes(kind) && !isListener(name))
    .map(({ args: _, ...call }) => ({ ...call, ms: call.ms ?? Date.now() - call.startedAt }));

const isStalled = (calls: TracedCall[]): boolean => calls.some(({ ms = 0 }) => ms >= LONGEST_WAIT_MS.turn);
