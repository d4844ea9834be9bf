import { expect, fault, read, say, shell, subagent, test } from "opencode-assay";
import {
  actorOf,
  ask,
  beadsText,
  elements,
  gapsOf,
  logLines,
  newsIn,
  op,
  openBeads,
  primeIn,
  stopMidAnswer,
} from "./support.js";
import { openTampered, tamper } from "./tampered.js";

const cueOf = (request) => /Re-read the current|reconcile its report/.exec(newsIn(request))?.[0];

/** Makes one real write whose answer is lost. */
async function loseWrite(project, session, cell) {
  project.bd.shim("remember", "a bd that answers nonsense", () => ({ stdout: "nonsense" }), { times: 1 });
  await session.prompt("keep it", [op(cell, "remember", { key: "lost", text: "did it land?" }), say("ok")]);
  return { operation: "remember", target: "lost", actor: actorOf(session.id), status: "uncertain" };
}

test("each kind of break reloads prime, and gives one cue", {
  proves: ["PLG-CTX-6", "PLG-CTX-14", "PLG-CTX-15", "PLG-ACT-2"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell, { models: { other: {} }, agents: { reviewer: { mode: "primary" } } });
  const session = await project.session();
  await ask(session);
  const breaks = {
    model: () => session.switchModel("other"),
    agent: () => session.switchAgent("reviewer"),
    compaction: () => session.compact(),
    failure: () => session.prompt("fail", [fault.badRequest()]),
    Stop: () => stopMidAnswer(session),
  };

  for (const [name, cause] of Object.entries(breaks)) {
    await project.write({ ".beads/PRIME.md": `since the ${name}` });
    await cause();
    const [next, later] = [await ask(session), await ask(session)];

    expect(primeIn(next)).toBe(`since the ${name}`);
    expect([name, beadsText(next).includes(`since the ${name}`)]).toEqual([name, !/fail|Stop/.test(name)]);
    expect([name, cueOf(next), cueOf(later)]).toEqual([name, "Re-read the current", undefined]);
    const stopped = gapsOf(later).some(({ status }) => status === "no-final-checkpoint");
    expect([name, stopped]).toEqual([name, /fail|Stop/.test(name)]);
  }
  expect(project.bd.matching("prime")).toHaveLength(6);
  expect(beadsText(project.requests.at(-1))).toContain(actorOf(session.id, "reviewer"));
});

test("a subagent's return, or its failure, reloads prime and asks to reconcile", {
  proves: ["PLG-CTX-6", "PLG-CTX-14"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const steps = [subagent("general", "one", [say("done")]), subagent("general", "two", [fault.badRequest()])];

  const turn = await (await project.session()).prompt("delegate", [...steps, shell("true"), say("ok")]);

  expect(turn.requests.map(cueOf)).toEqual([undefined, "reconcile its report", "reconcile its report", undefined]);
  expect(project.bd.matching("prime")).toHaveLength(3);
});

test("a typed write reloads every session's prime, and reads, refusals and other tools do not", {
  proves: ["PLG-CTX-7", "PLG-CTX-14"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const [actor, bystander] = [await project.session(), await project.session()];
  await ask(bystander);

  const quiet = await actor.prompt("look", [
    op(cell, "get", { ids: ["p-none"] }),
    op(cell, "claim", { id: "p-none" }),
    read("no-such-file"),
    shell("bd remember --key by-shell 'from the shell'"),
    say("ok"),
  ]);
  expect(quiet.requests.map((request) => elements(request, "recovery")[0])).toEqual(Array(5).fill(undefined));
  expect((await ask(bystander)).text).not.toContain("from the shell");
  expect(project.bd.matching("prime")).toHaveLength(2);

  const turn = await actor.prompt("keep it", [op(cell, "remember", { key: "typed", text: "by the tool" }), say("ok")]);
  for (const request of [turn.requests[1], await ask(bystander)]) {
    expect(newsIn(request)).toMatch(/from the shell.*by the tool/s);
    expect(elements(request, "recovery")).toEqual([]);
  }
});

test("a pause reloads prime, and steady work does not", { proves: ["PLG-CTX-8"] }, async ({ open, cell, settle }) => {
  const limit = 4000;
  const project = await openBeads(open, cell, { options: { refreshAfterIdleMinutes: limit / 60_000 } });
  const never = await openBeads(open, cell, { options: { refreshAfterIdleMinutes: 0 } });
  const [working, paused, exempt] = [await project.session(), await project.session(), await never.session()];
  await Promise.all([paused, exempt].map(ask));
  const first = await ask(working);
  for (const each of [project, never]) await each.write({ ".beads/PRIME.md": "reloaded" });

  for (const start = Date.now(); Date.now() - start <= limit; ) {
    await settle(500);
    expect(primeIn(await ask(working))).toBe(primeIn(first));
  }

  expect(newsIn(await ask(paused))).toContain("reloaded");
  expect(primeIn(await ask(exempt))).toBe(primeIn(first));
});

test("a gap outlasts an empty, a failed and a withheld prime, and a fork starts without it", {
  proves: ["PLG-CTX-4", "PLG-CTX-12", "PLG-CTX-15", "PLG-BUG-16", "PLG-LOG-2"],
}, async ({ open, cell }) => {
  const project = await openBeads(open, cell);
  const session = await project.session();
  const gap = await loseWrite(project, session, cell);
  const tagsAfter = async (change) => {
    await change();
    await session.compact();
    const request = await ask(session);
    expect(gapsOf(request)).toMatchObject([gap]);
    return request.text.match(/(?<=^<beads-)(context|notice|recovery)/gm);
  };

  const fork = await session.fork();
  const forked = await ask(fork);
  expect([elements(forked, "context").length, elements(forked, "recovery")]).toEqual([1, []]);
  expect(beadsText(forked)).toContain(actorOf(fork.id));

  expect(await tagsAfter(() => project.write({ ".beads/PRIME.md": " \n" }))).toEqual(["recovery"]);
  const failure = { stderr: "private text", exit: 3 };
  expect(await tagsAfter(() => project.bd.shim("prime", "a prime that fails", failure))).toEqual([
    "notice",
    "recovery",
  ]);
  expect(elements(project.requests.at(-1), "notice").join()).toContain("exited with code 3");
  expect(await tagsAfter(() => project.tracker.setMarker("0.63.0"))).toEqual(["notice", "recovery"]);
  await expect.poll(() => logLines(project).map((line) => line.split(" ")[0])).toEqual(["prime-failed", "guard-hold"]);
});

test("a failed session lookup gives a notice and keeps the gaps, and a session from elsewhere gets nothing", {
  proves: ["PLG-CTX-11", "PLG-CTX-12", "PLG-BUG-16"],
}, async ({ open, cell, subject, simulated }) => {
  const project = await openTampered({ open, cell, subject, simulated }, {});
  const session = await project.session();
  const gap = await loseWrite(project, session, cell);
  const since = project.bd.mark();
  const askWith = (faults) => tamper(project, faults).then(() => ask(session));

  const [unconfirmed, confirmed] = [await askWith({ session: "fails" }), await askWith({})];
  const elsewhere = await askWith({ session: "elsewhere" });
  expect(since()).toEqual([]);
  const back = await askWith({});

  expect(elements(unconfirmed, "notice")).toEqual([expect.stringContaining("withheld")]);
  expect(newsIn(confirmed)).toContain("no longer applies");
  expect(elements(back, "context")).toHaveLength(1);
  expect([unconfirmed, confirmed, back].map(gapsOf)).toMatchObject([[gap], [gap], []]);
  expect(elsewhere.text).not.toContain("<beads-");
});
