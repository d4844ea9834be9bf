import { existsSync, mkdtempSync, realpathSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterEach, beforeEach, expect, test } from "vitest";
import { watchBd } from "../../harness/beads/watch.js";

// The wrapper is under test, so what it wraps is a program that does as its arguments say.
const PROGRAM = `#!/bin/sh
case $1 in
  version) echo "bd version 1.0.5 (dev)" ;;
  echo) shift; printf '%s|' "$@"; cat; printf 'warning é\\n' >&2; exit 3 ;;
  touch) touch "$2"; echo done ;;
  big) head -c 5000000 /dev/zero ;;
  crash) kill -KILL $$ ;;
  sleep) echo $$ > pid.new; mv pid.new pid; exec sleep 600 ;;
esac`;

let [folder, watch, events] = [];

beforeEach(async () => {
  folder = realpathSync(mkdtempSync(join(tmpdir(), "assay bd's é-")));
  events = [];
  writeFileSync(join(folder, "real"), PROGRAM, { mode: 0o755 });
  watch = await watchBd({ bd: { path: join(folder, "real") }, bin: folder, record: (event) => events.push(event) });
});

afterEach(async () => {
  await watch.close();
  rmSync(folder, { recursive: true });
});

const bd = (argv, options) =>
  execa(join(folder, "bd"), argv, {
    cwd: folder,
    input: "",
    detached: true,
    reject: false,
    stripFinalNewline: false,
    ...options,
  });

test("arguments, input, both streams and the exit code pass through, and are recorded", async () => {
  const argv = ["echo", "", "two\nlines", "$(x) 'y' 雪"];
  const reply = { stdout: "|two\nlines|$(x) 'y' 雪|input", stderr: "warning é\n" };

  expect(await bd(argv, { input: "input", env: { BD_X: "a=b" } })).toMatchObject({ ...reply, exitCode: 3 });

  expect(events).toEqual([{ kind: "bd", by: "host", argv, cwd: folder, ...reply, exit: 3 }]);
  expect(watch.calls).toMatchObject([{ env: { BD_X: "a=b" }, ownGroup: true, state: "answered" }]);
  expect(watch.simulated).toEqual([]);
});

test("a call that shares its caller's process group is told apart", async () => {
  await bd(["version"], { detached: false });

  expect(watch.calls[0].ownGroup).toBe(false);
});

test("long output passes through whole", async () => {
  expect((await bd(["big"])).stdout).toHaveLength(5_000_000);
});

test("a bd that dies of a signal is seen to", async () => {
  expect(await bd(["crash"])).toMatchObject({ signal: "SIGKILL", stderr: "" });
  await watch.calls[0].ended;

  expect(events).toMatchObject([{ exit: null }]);
});

test.each(["SIGTERM", "SIGINT", "SIGHUP"])("%s ends the wrapper and the bd that it runs", async (signal) => {
  const running = bd(["sleep"]);
  await expect.poll(() => existsSync(join(folder, "pid")), { timeout: 30_000 }).toBe(true);

  process.kill(running.pid, signal);

  expect((await running).signal).toBe(signal);
  expect(() => process.kill(-running.pid, 0)).toThrow("ESRCH");
});

test("a call is not over while its bd outlives the wrapper", async () => {
  const running = bd(["sleep"]);
  await expect.poll(() => existsSync(join(folder, "pid")), { timeout: 30_000 }).toBe(true);

  process.kill(running.pid, "SIGKILL");
  await running;
  await bd(["version"]);
  const { state } = watch.calls[0];
  process.kill(-running.pid, "SIGKILL");
  await watch.calls[0].ended;

  expect([state, watch.calls[0].state]).toEqual(["running", "killed"]);
});

test("held output comes after the work, and a held start before it", async () => {
  const [output, start] = [watch.hold("touch a"), watch.hold("touch b", "start")];
  const running = [bd(["touch", "a"])];
  const first = await output.reached;
  running.push(bd(["touch", "b"]));
  const second = await start.reached;

  expect(["a", "b"].map((name) => existsSync(join(folder, name)))).toEqual([true, false]);
  expect([first.state, second.alongside]).toEqual(["running", [first]]);
  output.release();
  start.release();

  expect((await Promise.all(running)).map(({ stdout }) => stdout)).toEqual(["done\n", "done\n"]);
});

test("a hung call ends when its group is killed, and is recorded as a shim's", async () => {
  const { reached } = watch.hang("version");
  const running = bd(["version"]);
  const call = await reached;

  process.kill(-running.pid, "SIGKILL");
  await call.ended;

  expect(call.state).toBe("killed");
  expect(events).toMatchObject([{ exit: null, shim: "a bd that hangs" }]);
});

test("a shim answers in place of bd or after it, as often as asked, and says why", async () => {
  watch.shim("touch a", "instead", { stdout: "nonsense", exit: 2 }, { times: 1 });
  watch.shim(/ b$/, "after", ({ stdout }) => ({ stdout: stdout.toUpperCase() }));

  expect(await bd(["touch", "a"])).toMatchObject({ stdout: "nonsense", exitCode: 2 });
  expect(await bd(["touch", "b"])).toMatchObject({ stdout: "DONE\n", exitCode: 0 });
  expect(["a", "b"].map((name) => existsSync(join(folder, name)))).toEqual([false, true]);
  expect((await bd(["touch", "a"])).stdout).toBe("done\n");

  expect(events.map(({ shim }) => shim)).toEqual(["instead", "after", undefined]);
  expect(watch.simulated).toEqual(["instead", "after"]);
});

test("bd can be removed, replaced by another version, and put back", async () => {
  const { size } = statSync(join(folder, "bd"));
  watch.remove();
  expect((await bd(["version"])).code).toBe("ENOENT");

  watch.install("2.0.0");
  expect(statSync(join(folder, "bd")).size).not.toBe(size);
  expect((await bd(["version"])).stdout).toBe("bd version 2.0.0 (dev)\n");

  watch.install();
  expect((await bd(["version"])).stdout).toBe("bd version 1.0.5 (dev)\n");
});

test("closing the watch ends a call that still waits, and records it", async () => {
  const { reached } = watch.hold("version");
  const running = bd(["version"]);
  await reached;

  await watch.close();

  expect((await running).exitCode).toBe(127);
  expect(events).toMatchObject([{ argv: ["version"], exit: null }]);
});
