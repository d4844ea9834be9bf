import { once } from "node:events";
import { createServer } from "node:http";
import { expect, onTestFinished, test, vi } from "vitest";
import { Connection } from "../../harness/hosts/connection.js";
import { HarnessError } from "../../harness/hosts/errors.js";
import { Pool } from "../../harness/hosts/pool.js";
import { folderWith } from "../support/assay.js";

test.each(["end", "destroy"])("an event stream that the server closes with %s() ends every wait", async (close) => {
  const streams = [];
  const server = createServer((_, response) => streams.push(response) && response.write("data: {}\n\n"));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void (vi.useRealTimers() && server.close()));
  const connection = new Connection(`http://127.0.0.1:${server.address().port}`, "", new AbortController().signal);
  await connection.subscribe("/events", () => ({ type: "connected", data: {} }));

  vi.useFakeTimers({ toFake: ["setTimeout"] });
  const waiting = connection.until("ask", { matches: () => false }, async () => streams[0][close]()).catch(String);
  while (!connection.lostEvents) await new Promise(setImmediate);
  vi.advanceTimersByTime(5000);
  expect(await waiting).toContain("closed its event stream");
});

test("a pool tries again after a slow start, and gives up on a host that never starts", async () => {
  const starts = [false, false, true, false, false, false];
  const sandbox = { root: folderWith(), sandboxing: { isolation: "process" } };
  const start = async () => starts.shift() || Promise.reject(new HarnessError("too slow"));
  const pool = new Pool(() => ({ sandbox, start, driver: {} }));
  const outcomes = [];
  while (starts.length > 0) outcomes.push(await pool.take().ready.then(() => "ready", String));
  expect(outcomes.map((each) => each === "ready")).toEqual([false, false, true, false, false, false]);
  expect(() => pool.take()).toThrow("too slow");
});
