import { expect, test } from "opencode-assay";
import { ALICE, byVersion, CONTRACT, create, expectRefusal, idsOf, read, seeded, success, write } from "./support.js";

test("create takes every field, and prints one unassigned object", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, { id: "p-epic", labels: ["inherited"] }, "p-origin");

  const texts = ["--description", "Why", "--acceptance", "Done when", "--design", "How"];
  const links = ["--parent", "p-epic", "--deps", "discovered-from:p-origin", "--labels", "a,area/ui"];
  const issue = success(
    await write(bd, ["create", "--title", "T", "--type", "bug", "--priority", "0", ...texts, ...links]),
  );

  expect(issue).toMatchObject({ id: expect.stringMatching(/^p-/), title: "T", issue_type: "bug", priority: 0 });
  expect(issue).not.toHaveProperty("assignee");
  const stored = await bd.show(issue.id);
  expect(stored).toMatchObject({ description: "Why", acceptance_criteria: "Done when", design: "How" });
  expect(stored.labels?.sort()).toEqual(["a", "area/ui", "inherited"]);
  expect(idsOf(await read(bd, ["dep", "list", issue.id, "--type", "discovered-from"]))).toEqual(["p-origin"]);
});

test("create echoes each type that the plugin offers", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  for (const type of ["feature", "epic", "chore"]) {
    const issue = success(await write(bd, ["create", "--title", type, "--type", type, "--priority", "4"]));
    expect(issue).toMatchObject({ issue_type: type, priority: 4 });
  }
});

test("--actor wins over BEADS_ACTOR", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  const argv = ["create", "--title", "T", "--json", "--actor", ALICE, "--sandbox"];
  expect(success(await bd.run(argv, { env: { BEADS_ACTOR: "inherited" } })).created_by).toBe(ALICE);
});

for (const title of ["--assignee=x", "--", "  padded  ", "two\nlines"]) {
  test(`the title ${JSON.stringify(title)} is kept as given`, CONTRACT, async ({ tracker }) => {
    const issue = success(await create(await tracker(), title));

    expect([issue.title, issue.assignee, issue.created_by]).toEqual([title, undefined, ALICE]);
  });
}

test("a title holds 500 bytes, however few characters 501 are", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  expect(success(await create(bd, "é".repeat(250))).title).toHaveLength(250);
  expectRefusal(bd, await create(bd, "雪".repeat(167)), /title must be 500 characters or less/, "stderr JSON");
});

test("a description of - stores nothing, and succeeds", CONTRACT, async ({ tracker }) => {
  const issue = success(await create(await tracker(), "T", "--description", "-"));

  expect(issue.description ?? "").toBe("");
});

test("an unknown parent, or one without its prefix, is refused", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-epic");

  expectRefusal(bd, await create(bd, "T", "--parent", "p-nope"), /parent issue p-nope not found/, "stderr JSON");
  expectRefusal(bd, await create(bd, "T", "--parent", "epic"), /parent issue epic not found/, "stderr JSON");
  expect(Object.keys(await bd.issues())).toEqual(["p-epic"]);
});

test("an unknown origin drops the edge on 1.0.5, and the issue on 1.3.1", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();

  const { exit, stderr } = await create(bd, "T", "--deps", "discovered-from:p-nope");

  const warned = expect.stringContaining("failed to add dependency");
  const stored = Object.values(await bd.issues()).map((issue) => issue.dependencies ?? []);
  expect({ exit, stderr, stored }).toMatchObject(
    byVersion(bd, { exit: 0, stderr: warned, stored: [[]] }, { exit: 1, stored: [] }),
  );
});

test("an origin without its prefix is not linked, and 1.0.5 does not warn", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-origin");

  const reply = await create(bd, "T", "--deps", "discovered-from:origin");

  // A newer bd may link it or roll back. The plugin reports `linked: null` unless the create fails.
  const linked = idsOf(await read(bd, ["dep", "list", "p-origin", "--direction", "up"])).length > 0;
  const seen = { exit: reply.exit, linked, warned: reply.stderr.includes("failed to add dependency") };
  expect(seen).toMatchObject(
    byVersion(bd, { exit: 0, linked: false, warned: false }, { exit: expect.toBeOneOf([0, 1]) }),
  );
});

test("a pair of issues takes only one type of edge", CONTRACT, async ({ tracker }) => {
  const bd = await seeded(tracker, "p-1", { id: "p-2", needs: { "p-1": "related" } });

  expect((await write(bd, ["dep", "add", "p-2", "p-1", "--type", "blocks"])).exit).toBe(1);
  expect(success(await read(bd, ["dep", "list", "p-2"]))).toMatchObject([{ dependency_type: "related" }]);
});

test("a project that requires a description refuses a create without one", CONTRACT, async ({ tracker }) => {
  const bd = await tracker();
  expect((await bd.run(["config", "set", "create.require-description", "true"])).exit).toBe(0);

  expectRefusal(bd, await create(bd, "T"), /description is required/, "stderr JSON");
  expect(success(await create(bd, "T", "--description", "Why")).title).toBe("T");
});
