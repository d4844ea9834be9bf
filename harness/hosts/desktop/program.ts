// A program for Node and for Bun, run in a sandbox: imports a plugin, sets it up, and repeats the calls of a trace.
import { AsyncLocalStorage } from "node:async_hooks";
import { readFileSync, writeFileSync } from "node:fs";
import { setTimeout as delay } from "node:timers/promises";
import { importTraced } from "../injected/import-traced.js";
import { describeError } from "../injected/origins.js";
import type { Registration, ThrownError, TracedCall } from "../tracing/types.js";
import { needsBun } from "./needs-bun.js";
import { anything, argumentsOf, events, setUp } from "./stand-ins.js";
import type { ReplayJob, ReplayStep } from "./types.js";

type Step = ReplayStep<ThrownError>;
type Part = Pick<Registration, "kind" | "name">;

const START_MS = 20_000;
/** A call that takes longer goes on beside the next ones. */
const CALL_MS = 500;
const END_MS = 5000;

const job: ReplayJob = JSON.parse(readFileSync(process.argv[2] ?? "", "utf8"));
const steps: Step[] = [];
const running = new AsyncLocalStorage<{ step: Step; startedAt: number }>();
const functions: (Part & { fn: (...args: unknown[]) => unknown })[] = [];
const unfinished = new Set<Promise<void>>();
const currentStep = (): Step => running.getStore()?.step ?? (steps.at(-1) as Step);

process.on("exit", () => writeFileSync(job.report, JSON.stringify(steps)));
process.on("uncaughtException", fail).on("unhandledRejection", fail);
// Every service answers, as in the scenarios, and nothing leaves the process.
globalThis.fetch = async () => Response.json({});

await replay();
await within(END_MS, Promise.all(unfinished));
// Work that a hook did not await gets a moment to fail.
await Promise.race([delay(CALL_MS, undefined, { ref: false }), new Promise((idle) => process.on("beforeExit", idle))]);
process.exit(0);

async function replay(): Promise<void> {
  let module: Record<string, unknown> = {};
  const tracing = { plugin: "", file: "/dev/null", line: job.line, onWrap: collect };
  const imported = await take({ index: -2, kind: "setup", name: "import" }, START_MS, async () => {
    module = await importTraced((name) => import(name), job.entry, tracing);
  });
  if (!imported.finished || imported.error) return;
  if (!process.versions.bun) await watchErrors();
  await take({ index: -1, kind: "setup", name: "set-up" }, START_MS, () => setUp(module, job, answer));
  for (const [index, call] of job.calls.entries()) {
    await take({ index, kind: call.kind, name: call.name }, CALL_MS, (step) => repeat(call, step), call.startedAt);
  }
}

function collect(part: Part, fn: (...args: unknown[]) => unknown): void {
  functions.push({ ...part, fn });
}

async function take(step: Step, limitMs: number, work: (step: Step) => Promise<void>, startedAt = 0): Promise<Step> {
  steps.push(step);
  const done = running.run({ step, startedAt }, () => work(step).catch(fail));
  const finished = done.then(() => {
    step.finished = true;
    unfinished.delete(finished);
  });
  unfinished.add(finished);
  await within(limitMs, finished);
  return step;
}

async function repeat(call: TracedCall, step: Step): Promise<void> {
  if (call.name === "event" && events.emit("event", JSON.parse(call.args ?? "[]")[0])) return delay(0);
  const registered = functions.filter(({ kind, name }) => kind === call.kind && name === call.name);
  step.missing = registered.length === 0;
  // A 2.x transform has run when it was registered, with an editor that no recording can hold.
  if (call.kind === "hook" && job.line !== 1 && call.name.endsWith(".transform")) return;
  for (const { fn } of registered) {
    for (const args of argumentsOf(call)) {
      const before = textOf([args, undefined]);
      const result = await fn(...args);
      const after = textOf([args, result]);
      step.hadEffect ||= after !== before;
      const message = JSON.stringify(step.neededBun?.message)?.slice(1, -1);
      step.showsError ||= message !== undefined && after.includes(message) && !before.includes(message);
    }
  }
}

// The real host's first reply after this call began is the one that the plugin got then.
function answer(method: string): unknown {
  const replies = job.replies.filter((reply) => reply.method === method);
  const reply = replies.find(({ at }) => at >= (running.getStore()?.startedAt ?? 0)) ?? replies.at(-1);
  if (!reply) currentStep().guessed = true;
  return reply ? JSON.parse(reply.value) : anything;
}

function fail(error: unknown): void {
  currentStep().error ??= describeError(error);
}

/** Notes errors for want of Bun where they are thrown, since many plugins catch every error. */
async function watchErrors(): Promise<void> {
  const { Session } = await import("node:inspector");
  const session = new Session();
  session.connect();
  session.on("Debugger.paused", ({ params }) => {
    const stack = (params.data as { description?: string } | undefined)?.description ?? "";
    const [, name = "", message = ""] = /^(\w+)[^:]*: (.*)/.exec(stack) ?? [];
    if (needsBun(message)) currentStep().neededBun ??= { name, message, stack, origin: "bug" };
    session.post("Debugger.resume");
  });
  session.post("Debugger.enable");
  session.post("Debugger.setPauseOnExceptions", { state: "all" });
}

async function within(limitMs: number, work: Promise<unknown>): Promise<void> {
  const over = new AbortController();
  await Promise.race([work, delay(limitMs, undefined, { signal: over.signal }).catch(() => {})]);
  over.abort();
}

function textOf(value: unknown): string {
  try {
    return JSON.stringify(value);
  } catch {
    return "";
  }
}
