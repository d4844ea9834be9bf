import { expect, test } from "vitest";
import { judgeOffline } from "../../harness/suites/plugin/checks/works-offline.js";
import { DOCS_HOST } from "../../harness/suites/plugin/scenarios/built-in-tools.js";
import habits from "../../harness/suites/plugin/scenarios/habits.js";

const API = "api.example.test:443";
const hook = (ms, ...connections) => ({
  kind: "hook",
  name: "chat.message",
  ms,
  deeds: connections.map((target) => ({ kind: "connected", target })),
});
const setUp = (ms) => ({ ...hook(ms, API), kind: "setup", name: "set-up" });
const judge = (stages, usual = []) =>
  judgeOffline({ services: ["api.example.test"], start: { calls: [] }, ...stages }, usual).map(
    ({ observed }) => observed,
  );

test.each([
  [{ start: { calls: [setUp(9000)] } }, /silent, the plugin's set-up holds up start-up for more than 8 s/],
  [{ start: { calls: [], failure: "The operation timed out" } }, /silent, start-up fails: The operation timed out/],
  [{ silent: { calls: [hook(4100, API)] } }, /api\.example\.test is silent, the hook "chat.message" holds up the turn/],
  [{ silent: { calls: [hook(900, API)], failure: "the turn failed" } }, /silent, the turn fails/],
  [{ away: { calls: [hook(2000, API, API)] } }, /away, the hook "chat.message" holds up the turn .* with retries/],
])("a stall or a failure names the service and the call", (stages, expected) => {
  expect(judge(stages)).toEqual([expect.stringMatching(expected)]);
});

test("a turn that the host holds up points to the MCP servers that the plugin adds", () => {
  const seen = { services: [], start: { calls: [] }, silent: { calls: [], failure: "the host did not end the turn" } };

  expect(judgeOffline(seen, [], ["docs"])).toMatchObject([{ remedy: expect.stringMatching(/MCP servers .*\(docs\)/) }]);
});

test("short time limits and quick retries pass, and so does a slow call that does not retry", () => {
  const away = { calls: [hook(200, API, API), hook(3000, API, "other.test:443")] };

  expect(judge({ start: { calls: [setUp(5100)] }, silent: { calls: [hook(3100, API)] }, away })).toEqual([]);
});

test("a hook with no connection of its own waits for the service only if it is quick elsewhere", () => {
  const silent = { calls: [hook(4500)] };

  expect(judge({ silent }, [hook(20)])).toHaveLength(1);
  expect(judge({ silent }, [hook(4000)])).toEqual([]);
});

test.each([
  [[`https://${DOCS_HOST}/`], false],
  [[`https://${DOCS_HOST}/`, "https://api.tickets.test/"], true],
])("only traffic beyond the scenarios' own page calls for an offline host: %j", async (urls, hasTraffic) => {
  const project = { directory: "/project", trace: { calls: [] }, traffic: urls.map((url) => ({ url })) };

  expect(await habits.play({ project, projects: () => [project] })).toMatchObject({ hasTraffic });
});
