import { spawnSync } from "node:child_process";
import { tmpdir } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { runBd } from "../src/bd/run.js";
import { Queue } from "../src/operations/queue.js";

const never = new AbortController().signal;
const sh = (script, options) =>
  runBd("/bin/sh", ["-c", script], { cwd: tmpdir(), timeout: 60_000, signal: never, ...options });
const isRunning = (pid) => /^[^Z]/.test(spawnSync("ps", ["-o", "stat=", "-p", pid], { encoding: "utf8" }).stdout);

test.concurrent("standard input is closed, and a character may span two chunks", async () => {
  const run = await sh("cat; printf '\\351\\233'; sleep 0.1; printf '\\252'; echo $BD_JSON_ENVELOPE >&2; exit 3");
  expect(run).toEqual({ end: "exit", code: 3, stdout: "雪", stderr: "0\n" });
});

test.concurrent("a timeout kills the whole group", async ({ expect }) => {
  const run = await sh("sleep 60 & echo $!; wait", { timeout: 1000 });
  expect(run).toMatchObject({ end: "timeout", stdout: expect.stringMatching(/^\d+\n$/) });
  await expect.poll(() => isRunning(run.stdout.trim())).toBe(false);
});

test.concurrent("each stream may hold 16 MiB and no more", async () => {
  const limit = 16 * 1024 * 1024;
  expect((await sh(`head -c ${limit} /dev/zero; head -c ${limit} /dev/zero >&2`)).end).toBe("exit");
  expect((await sh(`head -c ${limit + 1} /dev/zero`)).end).toBe("overflow");
  expect((await sh("yes >&2")).end).toBe("overflow");
});

test.concurrent("a server that holds the pipes is neither waited for nor killed", async () => {
  const run = await sh("sleep 60 & echo $!");
  expect([run.end, run.code, isRunning(run.stdout.trim())]).toEqual(["exit", 0, true]);
  process.kill(Number(run.stdout));
});

test.concurrent("a process that cannot start is an error, and one killed by another is not", async () => {
  await expect(sh("true", { cwd: "/no/such/folder" })).rejects.toThrow("bd could not be started");
  await expect(sh("true", { signal: AbortSignal.abort(new Error("stopped")) })).rejects.toThrow("stopped");
  expect((await sh("kill -9 $$")).end).toBe("signal");
});

test("the queue admits four calls and one write, in order, and lets a waiting call go", async () => {
  const queue = new Queue();
  const running = new Map();
  const stop = new AbortController();
  const enter = (name, signal = never) =>
    queue.run(name.startsWith("write"), signal, () => new Promise((resolve) => running.set(name, resolve)));
  const leave = async (name) => {
    running.get(name)?.();
    running.delete(name);
    await nextTurn();
    return [...running.keys()];
  };

  for (const name of ["write 1", "read 1", "write 2", "read 2", "read 3"]) enter(name);
  const cancelled = enter("read 4", stop.signal);
  enter("read 5");
  expect(await leave()).toEqual(["write 1", "read 1"]);
  expect(await leave("write 1")).toEqual(["read 1", "write 2", "read 2", "read 3"]);
  stop.abort(new Error("stopped"));
  await expect(cancelled).rejects.toThrow("stopped");
  expect(await leave("read 1")).toEqual(["write 2", "read 2", "read 3", "read 5"]);
});
