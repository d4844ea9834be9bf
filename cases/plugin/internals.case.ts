// What no pinned host can be made to show, or only in minutes.
import { expect, test } from "opencode-assay";
import { runScenario } from "./hostless.js";

const codesOf = (logged) => logged.map((line) => /^\[oc-beads\] (\S+)/.exec(line)?.[1]);
const linesOf = (text, name) => new RegExp(`<beads-${name}>\\n(.*?)\\n</`, "s").exec(text)?.[1].split("\n") ?? [];

test("the ranges have exact ends, an unknown version is outside, and a location activates once", {
  proves: ["PLG-HOST-1", "PLG-HOST-2", "PLG-HOST-3", "PLG-HOST-5"],
}, async ({ box, subject, simulated }) => {
  const { seen, logged, calls } = await runScenario({ box, subject, simulated }, {}, async ({ plugin, start }) => {
    const admitted = [];
    for (const version of ["2.1.0", "2.1.1", "2.2.99+build.7", "2.2.5-rc.1", "2.3.0", "local", undefined]) {
      if ((await start({ app: { version } })).live.size > 0) admitted.push(version);
    }
    for (const version of ["1.17.99", "1.18.0", "1.19.99", "1.20.0", undefined]) {
      const log = async ({ body }) => console.warn(body.message);
      const input = { client: { _client: { get: async () => ({ data: { version } }) }, app: { log } }, directory: "/" };
      if ((await plugin.server(input)).config && !(await plugin.server(input)).config) admitted.push(version);
    }
    const reduced = await start({ lacks: ["app", "session"] });
    return { admitted, reduced: reduced.live.size, homeless: (await start({ directory: "" })).error };
  });

  expect(seen).toEqual({
    admitted: ["2.1.1", "2.2.99+build.7", "1.18.0", "1.19.99"],
    reduced: 0,
    homeless: expect.stringContaining("no directory"),
  });
  expect([codesOf(logged), calls]).toEqual([Array(8).fill("unsupported-host"), []]);
});

test("an unqualified host gets the features that it has interfaces for, and no operations without permissions", {
  proves: ["PLG-HOST-4", "PLG-CMD-1"],
}, async ({ box, subject, simulated }) => {
  const { seen } = await runScenario({ box, subject, simulated }, {}, async ({ start }) => {
    const options = { allowUnqualifiedHost: true };
    const host = await start({ app: { version: "3.0.0" }, options, lacks: ["permission", "skill"] });
    const attached = { text: "x", files: [{ uri: "file:///a" }], agents: [{ name: "plan" }], skills: [{ id: "s" }] };
    return { tools: host.tools, context: await host.request(), sent: await host.command("oc-beads:status", attached) };
  });

  const unavailable = expect.stringContaining("unavailable");
  expect([seen.tools, seen.context]).toEqual([{}, expect.stringMatching(/primed.*Capability: shell only/s)]);
  expect(JSON.parse(linesOf(seen.sent.text, "status").join(""))).toMatchObject({
    typedOperations: unavailable,
    skill: { registration: unavailable },
    commands: { registration: "registered" },
  });
  expect(seen.sent).toMatchObject({ files: [{ uri: "file:///a" }], agents: [{ name: "plan" }], skills: [{ id: "s" }] });
});

test("a call without a usable identity starts nothing, and the actor follows the rule", {
  proves: ["PLG-ACT-1", "PLG-ACT-3"],
}, async ({ box, subject, simulated }) => {
  const { seen } = await runScenario({ box, subject, simulated }, {}, async ({ start, ran }) => {
    const host = await start();
    const identities = [{ agent: undefined }, { agent: " " }, { sessionID: "" }, { agent: "a\0b" }];
    const refusals = await Promise.all(identities.map((identity) => host.call("claim", { id: "p-1" }, identity)));
    refusals.push(await host.call("claim", { id: "p-1", actor: "me" }));
    const started = ran("version") || host.asked.length > 0;
    return { refusals, started, control: await host.call("claim", { id: "p-1" }, { sessionID: "ses_example" }) };
  });

  expect(seen.refusals).toEqual(Array(5).fill(expect.stringContaining("actor")));
  expect([seen.started, seen.control.actor]).toEqual([false, "opencode:build:5e72e18da24c"]);
});

test("32 gaps and the latest 32 references are kept, until the session is deleted or moved", {
  proves: ["PLG-CTX-12", "PLG-CTX-15", "PLG-CTX-16"],
}, async ({ box, subject, simulated }) => {
  const replies = { show: `echo '[{"id": "'$2'"}]'`, update: "seq 2000 >&2; exit 1" };
  const { seen } = await runScenario({ box, subject, simulated }, replies, async ({ start }) => {
    const host = await start();
    const ids = Array.from({ length: 34 }, (_, index) => `p-${index}`);
    for (const id of ids) await host.call("claim", { id });
    for (const some of [ids.slice(0, 25), ids.slice(25), ["p-5"]]) await host.call("get", { ids: some });
    const full = [await host.request(), await host.request("compaction")];
    const after = [];
    for (const type of ["session.deleted", "session.moved"]) {
      await host.call("claim", { id: "p-1" });
      await host.emit(type, "ses_other");
      const kept = await host.request("compaction");
      await host.emit(type);
      after.push([kept.includes("uncertain"), await host.request("compaction")]);
    }
    return { full, after };
  });

  const [, ...gaps] = linesOf(seen.full[0], "recovery");
  expect(gaps.pop()).toMatch(/^More gaps/);
  expect([gaps.length, gaps.filter((line) => line.length > 500)]).toEqual([32, []]);
  const latest = Array.from({ length: 32 }, (_, index) => `task:p-${index + 2}`).filter((id) => id !== "task:p-5");
  expect(JSON.parse(linesOf(seen.full[1], "references")[0]).references).toEqual([...latest, "task:p-5"]);
  expect(seen.after).toEqual(Array(2).fill([true, ""]));
});

test("bd gets no input, 16 MiB of output and its time limit, and a server that it leaves is spared", {
  proves: ["PLG-RUN-1", "PLG-RUN-3", "PLG-RUN-4", "PLG-ENV-3"],
}, async ({ box, subject, simulated }) => {
  const replies = {
    recall: `cat; printf '{"found": true, "key": "k", "value": "\\351\\233'; sleep 0.1; printf '\\252"}'`,
    list: "yes",
    memories: `sleep 30 & echo '{"server": "'$!'"}'`,
    sync: "sleep 30",
  };
  const { seen, logged } = await runScenario({ box, subject, simulated }, replies, async ({ start, until, ran }) => {
    const [limits, setTimer] = [[], setTimeout];
    globalThis.setTimeout = (fire, delay) => {
      if (delay > 1000) limits.push({ fire, delay });
      return setTimer(fire, delay);
    };
    process.env.BEADS_SYNC_ON_IDLE = "1";
    const host = await start();
    await host.request();
    const split = await host.call("recall", { key: "k" });
    await host.emit("session.execution.succeeded");
    await until(() => ran("sync"));
    limits.at(-1).fire();
    const delays = limits.map(({ delay }) => delay / 1000);
    const flood = await host.call("find", { view: "list" });
    const { memories } = await host.call("memories", {});
    return { delays, split: split.value, flood, spared: process.kill(Number(memories.server)) };
  });

  // version, context, prime; context, recall; context, sync
  expect(seen.delays).toEqual([10, 10, 15, 10, 10, 10, 120]);
  expect(seen).toMatchObject({
    split: "雪",
    spared: true,
    flood: { status: "failed", detail: expect.stringContaining("16 MiB") },
  });
  expect(logged).toEqual([expect.stringMatching(/^\[oc-beads\] sync-failed .*timed out/)]);
});

test("cleanup can be repeated, and no leftover handler does anything", { proves: ["PLG-UNL-1", "PLG-UNL-2"] }, async ({
  box,
  subject,
  simulated,
}) => {
  const replies = { prime: "sleep 30; echo late" };
  const { seen, calls } = await runScenario({ box, subject, simulated }, replies, async ({ start, until, ran }) => {
    const host = await start();
    const waiting = host.request();
    await until(() => ran("prime"));
    const before = [host.live.size > 0, host.subscribed];
    await Promise.all([host.cleanup(), host.cleanup()]);
    await host.cleanup();
    const texts = [await waiting, await host.request(), await host.request("compaction")];
    const handlers = [await host.call("memories", {}), await host.command("oc-beads:status")];
    return { before, after: [host.live.size > 0, host.subscribed], texts, handlers, prompts: host.prompts };
  });

  const unloaded = expect.stringContaining("unloaded");
  expect(seen).toEqual({
    before: [true, true],
    after: [false, false],
    texts: ["", "", ""],
    handlers: [unloaded, unloaded],
    prompts: [],
  });
  expect(calls).toEqual(["version", "context", "prime"]);
});

test("a failing disposer stops no other, a failed setup is undone, and a failing log affects no request", {
  proves: ["PLG-UNL-3", "PLG-LOG-1"],
}, async ({ box, subject, simulated }) => {
  const { seen, logged } = await runScenario({ box, subject, simulated }, { prime: "exit 1" }, async ({ start }) => {
    const stuck = await start({ failsToDispose: "tool" });
    const rejected = await stuck.cleanup().then(
      () => false,
      () => true,
    );
    const partial = await start({ failsToRegister: "agent" });
    const both = await start({ failsToRegister: "agent", failsToDispose: "context" });
    console.warn = () => JSON.parse("a log that throws");
    const unlogged = await (await start()).request();
    return {
      rejected,
      left: [stuck, partial, both].map(({ live }) => [...live]),
      errors: [partial.error, both.error],
      unlogged,
    };
  });

  expect(seen).toEqual({
    rejected: true,
    left: [["tool"], [], ["context"]],
    errors: ["no agent", "no agent"],
    unlogged: expect.stringContaining("<beads-notice>"),
  });
  expect(codesOf(logged)).toEqual(["cleanup-failed", "cleanup-failed"]);
});
