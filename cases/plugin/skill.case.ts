import { rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, read, say, skill, test, together } from "opencode-assay";
import { installedInProject, linksIn, ownNames, PAGES, packageFiles, SKILL_FOLDER, statusIn } from "./installed.js";
import { ask, elements, logLines, openBeads } from "./support.js";

test("all 17 links resolve from the installed package, under the user's rule for external directories", {
  proves: ["PLG-SKL-1", "PLG-SKL-3", "PLG-SKL-5"],
}, async ({ open, cell, subject }) => {
  const heading = (page) => packageFiles(subject)[join(SKILL_FOLDER, page)].split("\n")[0];
  for (const effect of [undefined, "ask", "deny"]) {
    const permissions = effect ? [{ tool: "external_directory", pattern: "*", effect }] : [];
    const project = await openBeads(open, cell, { permissions });
    const { path } = (await project.skills()).find(({ name }) => name === "oc-beads");
    const pages = together(...PAGES.map((page) => read(join(dirname(path), page))));

    const turn = await (await project.session()).prompt("learn", [skill("oc-beads"), pages, say("ok")], {
      answers: "once",
    });

    const [loaded, ...reads] = turn.calls;
    expect(path).toContain(`/node_modules/oc-beads/${SKILL_FOLDER}/`);
    expect([loaded.status, linksIn(loaded.output).sort()]).toEqual(["completed", PAGES.toSorted()]);
    expect(turn.permissions.map(({ tool }) => tool)).toEqual(
      effect === "ask" ? PAGES.map(() => "external_directory") : [],
    );
    expect(reads.map(({ status, output }) => (status === "completed" ? output : status))).toEqual(
      PAGES.map((page) => (effect === "deny" ? "denied" : expect.stringContaining(heading(page)))),
    );
  }
});

test("a missing or empty page withholds the skill, and nothing else", { proves: ["PLG-SKL-4", "PLG-CMD-5"] }, async ({
  open,
  cell,
  subject,
}) => {
  const files = installedInProject(subject, { minimumBd: cell.bd });
  const folder = `.opencode/node_modules/oc-beads/${SKILL_FOLDER}`;
  files[`${folder}/resources/PATTERNS.md`] = "";
  delete files[`${folder}/${PAGES.at(-1)}`];
  const project = await open({ beads: true, subject: false, files });

  const [request] = (await (await project.session()).command("oc-beads:status", "", [say("ok")])).requests;

  expect(ownNames(await project.skills())).toEqual([]);
  expect(statusIn(request).skill).toMatchObject({
    registration: expect.stringContaining("withheld"),
    presence: "absent",
  });
  expect(elements(request, "context")).toHaveLength(1);
  await expect
    .poll(() => new Set(logLines(project).map((line) => line.split(" ", 2).join(" "))))
    .toEqual(new Set(["resources/PATTERNS.md", PAGES.at(-1)].map((page) => `skill-unreachable ${page}`)));
});

test("a user's skill of the same id or name wins, until it is removed", { proves: ["PLG-SKL-5"] }, async ({
  open,
  cell,
}) => {
  const text = '\uFEFF---\r\nname: "oc-beads" # mine\r\ndescription: My own way with Beads\r\n---\r\nMine.';
  for (const folder of [".opencode/skills/oc-beads", ".agents/skills/mine"]) {
    const project = await openBeads(open, cell, { files: { [`${folder}/SKILL.md`]: text } });
    const paths = async () =>
      (await project.skills()).map(({ path }) => path).filter((path) => /oc-beads|mine/.test(path));

    const request = await ask(await project.session());

    expect(await paths()).toEqual([join(project.directory, folder, "SKILL.md")]);
    expect(request.text).toContain("My own way with Beads");
    expect(request.text).not.toContain("Track lasting work");
    await expect.poll(() => logLines(project, `skill-collision ${project.directory}`)).toHaveLength(1);

    rmSync(join(project.directory, folder), { recursive: true });
    if (!cell.has("config-reload")) await project.reconfigure({});
    await expect.poll(paths, { timeout: 20_000 }).toEqual([expect.stringContaining("/node_modules/oc-beads/")]);
  }
});
