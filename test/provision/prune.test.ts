import { expect, test } from "vitest";
import { usesToKeep } from "../../harness/provision/cache/prune.js";

const DAY = 24 * 3_600_000;
const RUNNING = 1;
const use = (plugin, time, { source = "folder", pid = 2 } = {}) => ({ source, pid, plugin, time });
const kept = (uses, now = 1_000) =>
  usesToKeep(uses, now, (pid) => pid === RUNNING)
    .map(({ plugin }) => plugin)
    .sort();

test("the last two versions from each source stay, however often each was used", () => {
  const uses = [use("a", 1), use("b", 2), use("c", 3), use("c", 4, { pid: 3 }), use("z", 0, { source: "spec" })];

  expect(kept(uses)).toEqual(["b", "c", "z"]);
});

test("what a running process uses stays, past newer versions and past any age", () => {
  const uses = [use("a", 1, { pid: RUNNING }), use("b", 2), use("c", 3)];

  expect(kept(uses)).toEqual(["a", "b", "c"]);
  expect(kept(uses, 31 * DAY)).toEqual(["a"]);
});

test("a running process lets go of all but its last two versions", () => {
  expect(kept(["a", "b", "c"].map((plugin, time) => use(plugin, time, { pid: RUNNING })))).toEqual(["b", "c"]);
});

test("of many sources, the newest hundred stay once their run has ended", () => {
  const list = (pid) =>
    Array.from({ length: 150 }, (_, time) => use(`${1000 + time}`, time, { source: `${time}`, pid }));

  expect(kept(list(RUNNING))).toHaveLength(150);
  expect(kept(list(2))).toEqual(kept(list(2).slice(50)));
});
