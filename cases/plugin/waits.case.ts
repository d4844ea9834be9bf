import { expect, test } from "opencode-assay";
import { ask, elements, logLines, newsIn, openBeads } from "./support.js";

// Real time has to pass here, so all the waits share the same half minute.
test("a hung probe gets 10 seconds, prime 15, a busy store its time, and a hold ends within 30", {
  proves: ["PLG-RUN-3", "PLG-RUN-4", "PLG-CTX-4", "PLG-GRD-9", "PLG-LOG-2", "PLG-V1-1", "PLG-BUG-12", "PLG-BUG-22"],
  timeout: 180_000,
}, async ({ open, cell, settle, figure }) => {
  const migrating = await openBeads(open, cell);
  const { bd } = migrating;
  await migrating.tracker.setMarker("0.63.0");
  const held = await migrating.session();
  expect(elements(await ask(held), "notice").join()).toContain("migration-pending");
  const heldAt = Date.now();
  await migrating.tracker.run(["migrate", "schema"]);

  const [hanging, busy] = [await openBeads(open, cell), await openBeads(open, cell)];
  const timed = async (project, reached) => {
    const request = ask(await project.session());
    const call = await reached;
    const start = Date.now();
    const seconds = call.ended.then(() => (Date.now() - start) / 1000);
    return async () => ({ request: await request, seconds: await seconds, state: call.state });
  };
  const waits = [await timed(hanging, bd.hang("version", { times: 1 }).reached)];
  waits.push(await timed(hanging, bd.hang("prime", { times: 1 }).reached));
  await busy.tracker.lock();
  waits.push(await timed(busy, bd.next("prime")));
  expect(newsIn(await ask(held))).toBe("");
  const [probe, prime, locked] = await Promise.all(waits.map((finish) => finish()));

  figure("a hung probe was killed after", probe.seconds, { unit: "s" });
  figure("a hung prime was killed after", prime.seconds, { unit: "s" });
  expect([probe.state, prime.state, locked.state]).toEqual(["killed", "killed", "answered"]);
  expect(probe.seconds).toSatisfy((seconds) => seconds > 8 && seconds < 13);
  expect(prime.seconds).toSatisfy((seconds) => seconds > 13 && seconds < 20);
  expect(locked.seconds).toBeGreaterThan(9);
  expect(elements(probe.request, "notice").join()).toMatch(/probe-failed.*timed out/s);
  expect(elements(prime.request, "notice").join()).toMatch(/timed out.*may still work.*`bd prime`/);
  expect(elements(locked.request, "context")).toHaveLength(1);

  await settle(Math.max(0, heldAt + 30_000 - Date.now()));
  expect(newsIn(await ask(held))).toMatch(/no longer applies.*<beads-context.*<beads-guidance>/s);
  expect(logLines(migrating).map((line) => line.split(" ")[0])).toEqual([
    "guard-hold",
    "guard-failed",
    "prime-timeout",
  ]);
});
