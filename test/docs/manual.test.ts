import { existsSync, readdirSync } from "node:fs";
import { dirname, join, normalize } from "node:path";
import { Command } from "commander";
import { split } from "shlex";
import { globSync } from "tinyglobby";
import { expect, test } from "vitest";
import { repository } from "../support/assay.js";
import { renderChecks } from "./checks-page.js";
import { PAGES, readBlocks, readPage, readProse, slug } from "./pages.js";

test("the reference of checks is current, or else `npm run docs` makes it so", async () => {
  const [introduction] = readPage("docs/checks.md").match(/^.*?-->\n/s);

  await expect(`${introduction}\n${renderChecks()}`).toMatchFileSnapshot(join(repository, "docs/checks.md"));
});

function isReachable(target) {
  const [path, anchor] = target.split("#");
  if (!existsSync(join(repository, path))) return false;
  return !anchor || [...readProse(path).matchAll(/^#+ (.*)$/gm)].some(([, heading]) => slug(heading) === anchor);
}

test("every link leads to a file and a heading", () => {
  const pages = [...PAGES, "plugin/README.md", "reports/host-contracts.md", "reports/plugins/README.md"];
  const broken = pages.flatMap((page) =>
    [...readProse(page).matchAll(/\]\((?!\w+:)([^)]+)\)/g)]
      .map(([, link]) => link)
      .filter((link) => !isReachable(link.startsWith("#") ? page + link : normalize(join(dirname(page), link))))
      .map((link) => `${page}: ${link}`),
  );

  expect(broken).toEqual([]);
});

test("the README links to every page, and every page that the code names exists", () => {
  const sources = globSync(["{harness,cases,scripts}/**/*.{ts,mjs}"], { cwd: repository });
  const named = sources.flatMap((file) => readPage(file).match(/\bdocs\/[a-z-]+\.md(#[a-z-]+)?/g) ?? []);

  expect(named.filter((page) => !isReachable(page))).toEqual([]);
  expect(PAGES.filter((page) => page.startsWith("docs/") && !readPage("README.md").includes(`(${page})`))).toEqual([]);
});

const listCommands = (command) => command.commands.flatMap((each) => [each, ...listCommands(each)]);

/** The real command line, with no action behind it. */
async function createProgram() {
  const program = new Command("assay").exitOverride().configureOutput({ writeErr() {} });
  for (const file of readdirSync(join(repository, "harness/cli/commands"))) {
    (await import(join(repository, "harness/cli/commands", file))).register(program, () => {});
  }
  for (const command of listCommands(program)) command.action(() => {});
  return program;
}

test("the command line accepts every command that the manual shows", async () => {
  const lines = PAGES.flatMap((page) => readBlocks(page, "sh", "console")).flatMap((code) =>
    [...code.matchAll(/^(?:\$ )?(?:\w+=\S+ )*(?:npx )?assay (.*?)(?: +# .*)?$/gm)].map(([, line]) => line),
  );

  expect(lines.length).toBeGreaterThan(20);
  for (const line of lines) {
    await expect((await createProgram()).parseAsync(split(line), { from: "user" }), line).resolves.toBeDefined();
  }
});

test("the reference names every command and option", async () => {
  const words = new Set(`${readPage("docs/commands.md")} ${readPage("docs/config.md")}`.match(/[\w-]+/g));
  const missing = listCommands(await createProgram()).flatMap((command) =>
    [[command.name()], ...command.options.map(({ long, short }) => [long, short])]
      .filter((names) => !names.some((name) => words.has(name)))
      .map(([name]) => `${command.name()} ${name}`),
  );

  expect(missing).toEqual([]);
});
