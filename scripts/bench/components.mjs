import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { buildComponents } from "../../dist/harness/components/build.js";

const ROUNDS = 5;

/** The median time of a first build of 100 and of 1,000 components, in this process, so without Node's start-up. */
export async function benchComponents() {
  // The first build pays for compiling, which would flatter the ratio.
  await timeBuild(1000);
  const times = { 100: [], 1000: [] };
  for (let round = 0; round < ROUNDS; round += 1) {
    // Ten small builds against one large, so that both sides meet as much garbage collection and other load.
    let small = 0;
    for (let build = 0; build < 10; build += 1) small += await timeBuild(100);
    times[100].push(small / 10);
    times[1000].push(await timeBuild(1000));
  }
  const [hundredMs, thousandMs] = [median(times[100]), median(times[1000])];
  return { hundredMs, thousandMs, ratio: thousandMs / hundredMs };
}

async function timeBuild(size) {
  const root = mkdtempSync(join(tmpdir(), "assay-bench-"));
  try {
    for (let group = 0; group < size / 4; group += 1) {
      for (const [path, text] of Object.entries(fourComponents(group))) {
        mkdirSync(dirname(join(root, "content", path)), { recursive: true });
        writeFileSync(join(root, "content", path), text);
      }
    }
    const start = performance.now();
    const { components, problems } = await buildComponents(root, { strict: true });
    const elapsed = performance.now() - start;
    if (components.length !== size || problems.all.length > 0)
      throw new Error("The benchmark's project did not build.");
    return elapsed;
  } finally {
    rmSync(root, { recursive: true });
  }
}

function fourComponents(n) {
  const source = (type, front, oac = "") =>
    `---\ndescription: Number ${n}\n${front}oac:\n  id: ${type}-${n}\n  name: N${n}\n  category: bench\n  type: ${type}\n${oac}---\n${"A line of the prompt.\n".repeat(60)}`;
  return {
    [`agents/group-${n}/agent.md`]: source(
      "agent",
      'permission:\n  edit: deny\n  bash:\n    "*": deny\n    "npm test *": allow\n',
      `  dependencies: ["skill:skill-${n}", "context:group-${n}/*"]\n  targets: [opencode, claude-code]\n  overrides: { claude-code: { tools: [Read, Grep] } }\n`,
    ),
    [`commands/command-${n}.md`]: source("command", "", `  dependencies: ["agent:agent-${n}"]\n`),
    [`context/group-${n}/rules.md`]: source("context", ""),
    [`skills/skill-${n}/SKILL.md`]: source("skill", `name: skill-${n}\n`),
    [`skills/skill-${n}/reference.md`]: "A linked page.\n",
  };
}

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
