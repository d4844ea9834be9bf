import { expect, type Project, say, shell, test } from "opencode-assay";
import { added, ask, deny, inner, statuses, TYPED, typed } from "./support.js";

const proves = ["HOST-4"];
const asking = { plugins: [TYPED], permissions: [ask("shell")] };

/** A session in which the user has answered "always" to a native `bd` command. That no bd is there does not matter. */
async function granted(project: Project) {
  const session = await project.session();
  const turn = await session.prompt("go", [shell("bd ready"), say("done")], { answers: ["always"] });
  expect(turn.permissions[0].save).toEqual(["bd *"]);
  return session;
}

test("always saves nothing for a request that offers nothing, and it asks again", { proves }, async ({
  open,
  cell,
}) => {
  const project = await open(asking);
  const session = await project.session();

  const steps = [typed("a"), typed("a"), shell("touch b"), shell("touch b"), say("done")];
  const turn = await session.prompt("go", steps, { answers: "always" });

  expect(turn.permissions.map(({ save }) => save)).toEqual([[], [], ["touch *"]]);
  expect(await project.changes()).toEqual(added("a", "b"));
  if (cell.has("saved-grants")) expect(await project.grants()).toMatchObject([{ tool: "shell", pattern: "touch *" }]);
});

test("a grant of bd * covers a typed operation in another session, and nothing else", { proves }, async ({ open }) => {
  const project = await open(asking);
  await granted(project);
  const other = await project.session();

  const turn = await other.prompt("go", [typed("a"), shell("touch b"), say("done")], { answers: ["once"] });

  expect(turn.permissions).toMatchObject([{ resources: ["touch b"] }]);
  expect(await project.changes()).toEqual(added("a", "b"));
});

test("a grant of bd * covers a typed operation in code mode", { proves, needs: ["code-mode"] }, async ({ open }) => {
  const project = await open(asking);
  const session = await project.session();
  await session.prompt("go", [inner("before"), say("done")], { answers: ["once"] });
  await granted(project);

  const turn = await session.prompt("go", [inner("after"), say("done")]);

  expect(turn.permissions).toEqual([]);
  expect(await project.changes()).toEqual(added("after", "before"));
});

test("a configured deny beats a grant", { proves }, async ({ open }) => {
  const project = await open({ ...asking, permissions: [ask("shell"), deny("shell", "bd secret")] });
  const session = await granted(project);

  const turn = await session.prompt("go", [typed("control"), typed("secret"), say("done")]);

  expect(turn.calls[0].status).toBe("completed");
  expect([turn.calls[1].status, await project.exists("secret")], "the deny holds").toEqual(["denied", false]);
});

test("revoking a grant takes effect in the same session", { proves, needs: ["saved-grants"] }, async ({ open }) => {
  const project = await open(asking);
  const session = await granted(project);
  await session.prompt("go", [typed("control"), say("done")]);

  await project.revoke((await project.grants())[0]);
  const turn = await session.prompt("go", [typed("secret")], { answers: ["reject"] });

  expect(statuses(turn)).toEqual(["declined"]);
  expect(await project.grants()).toEqual([]);
  expect(await project.changes()).toEqual(added("control"));
});

test("a grant stays in its project", { proves }, async ({ open }) => {
  const [project, other] = [await open(asking), await open(asking)];
  const [here, there] = [await granted(project), await other.session()];

  const control = await here.prompt("go", [typed("a"), say("done")]);
  const turn = await there.prompt("go", [typed("a")], { answers: ["reject"] });

  expect([...statuses(control), ...statuses(turn)]).toEqual(["completed", "declined"]);
});
