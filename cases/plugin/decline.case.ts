import { execute, expect, say, test, unreached } from "opencode-assay";
import { op, openBeads, resultOf } from "./support.js";
import { linesOf, onShell } from "./typed.js";

const proves = ["PLG-PERM-7", "PLG-PERM-8", "PLG-Q-1"];
const MEMORY = { key: "k", text: "v" };
const CATCHING = `
  try { await tools.beads.remember(${JSON.stringify(MEMORY)}) } catch {}
  return await tools.beads.get({ ids: ["p-1"] })`;

for (const stopOnDecline of [false, true]) {
  const settings = { permissions: [onShell("ask"), onShell("deny", "bd recall *")], options: { stopOnDecline } };
  const mode = stopOnDecline ? "with stopOnDecline" : "by default";

  test(`${mode}, feedback and a deny reach the model and start no bd`, { proves }, async ({ open, cell }) => {
    const project = await openBeads(open, cell, settings);
    const feedback = 'Not "k": use ci/cache, and say why. 雪';
    const steps = [op(cell, "remember", MEMORY), op(cell, "recall", { key: "k" }), op(cell, "memories"), say("ok")];

    const turn = await (await project.session()).prompt("store it", steps, { answers: [{ reject: feedback }, "once"] });

    expect(turn.outcome).toBe("completed");
    expect(turn.calls.map((each) => (each.calls?.[0] ?? each).status)).toEqual(["declined", "denied", "completed"]);
    const told = turn.requests[1].messages.findLast(({ role }) => role === "tool")?.text ?? "";
    expect(told).toContain(feedback);
    expect(linesOf(project.bd.calls)).toEqual(["memories --json --sandbox"]);
  });

  test(`${mode}, a plain decline starts no bd, and ends the turn as it should`, { proves }, async ({
    open,
    cell,
    settle,
  }) => {
    const project = await openBeads(open, cell, settings);
    const session = await project.session();
    const goesOn = cell.has("code-mode") && !stopOnDecline;

    const steps = [op(cell, "remember", MEMORY), goesOn ? say("ok") : unreached(say("ok"))];
    const turn = await session.prompt("store it", steps, { answers: ["reject"] });
    await settle(500);

    expect([turn.outcome === "completed", project.requests.length]).toEqual([goesOn, goesOn ? 2 : 1]);
    if (goesOn) expect(turn.calls).toMatchObject([{ status: "error", calls: [{ status: "declined" }] }]);
    expect(await project.tracker.memories()).toEqual({});
    await session.prompt("now do", [op(cell, "remember", MEMORY), say("ok")], { answers: ["once"] });
    expect(linesOf(project.bd.calls), "only the control ran").toHaveLength(1);
  });

  const sequel = stopOnDecline ? "goes no further" : "asks again for its next call";
  test(`${mode}, a program that catches a decline ${sequel}`, { proves, needs: ["code-mode"] }, async ({
    open,
    cell,
    settle,
  }) => {
    const project = await openBeads(open, cell, settings);
    await project.tracker.seed("p-1");
    const steps = [execute(CATCHING), stopOnDecline ? unreached(say("ok")) : say("ok")];

    const turn = await (await project.session()).prompt("go", steps, {
      answers: stopOnDecline ? ["reject"] : ["reject", "once"],
    });
    await settle(500);

    expect(linesOf(project.bd.calls)).toEqual(stopOnDecline ? [] : ["show p-1 --json --sandbox"]);
    expect([project.permissions.length, await project.pending()]).toEqual([stopOnDecline ? 1 : 2, []]);
    if (!stopOnDecline) expect(resultOf(turn.calls[0]).status).toBe("acknowledged");
  });
}
