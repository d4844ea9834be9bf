// Bundles src/, with the prompts that `assay components build` wrote to .opencode/, into the package's index.js and
// into oc-beads.js, the single file for .opencode/plugins/.
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { parse } from "yaml";

const root = dirname(fileURLToPath(import.meta.url));
const skill = readDocument("skills/oc-beads/SKILL.md");
const content = {
  version: JSON.parse(readFileSync(join(root, "package.json"), "utf8")).version,
  commands: readdirSync(join(root, ".opencode/command")).sort().map(readCommand),
  agent: readDocument("agent/beads-task-agent.md"),
  skill: {
    description: skill.description,
    pages: [...new Set(Array.from(skill.body.matchAll(/\]\(([\w/.-]+\.md)\)/g), (link) => link[1]))],
  },
};

const files = Object.fromEntries(
  ["SKILL.md", ...content.skill.pages].map((page) => [
    page,
    readFileSync(join(root, ".opencode/skills/oc-beads", page), "utf8"),
  ]),
);
const digest = createHash("sha256").update(JSON.stringify(files)).digest("hex").slice(0, 12);
const top = `// oc-beads ${content.version} (MIT), for .opencode/plugins/. Options go into the next line, such as { stealth: true }.
const OPTIONS = {};
`;

await bundle("src/index.ts", "index.js", content);
await bundle("src/single-file.ts", "oc-beads.js", { ...content, embedded: { digest, files } }, top);

async function bundle(entry, name, bundled, banner = "") {
  const { outputFiles } = await build({
    absWorkingDir: root,
    entryPoints: [entry],
    bundle: true,
    format: "esm",
    platform: "node",
    target: "node20",
    charset: "utf8",
    banner: { js: banner },
    define: { BUNDLED_CONTENT: JSON.stringify(bundled) },
    write: false,
  });
  // Two packs may run at once, and neither may archive half a file.
  const temporary = join(root, `${name}.${process.pid}.tmp`);
  writeFileSync(temporary, outputFiles[0].contents);
  renameSync(temporary, join(root, name));
}

function readCommand(file) {
  const { description, body } = readDocument(join("command", file));
  const [, purpose, page] = /^(.*?)(?:\s+Page: (\S+))?$/s.exec(body);
  return { name: `oc-beads:${basename(file, ".md")}`, description, purpose, page };
}

function readDocument(path) {
  const text = readFileSync(join(root, ".opencode", path), "utf8").replaceAll("\r\n", "\n");
  const [, frontmatter = "", body] = /^---\n(.*?)\n---\n(.*)$/s.exec(text) ?? [];
  const description = parse(frontmatter)?.description;
  if (!description) throw new Error(`.opencode/${path} has no description. Mend its source in content/ and rebuild.`);
  return { description, body: body.trim() };
}
