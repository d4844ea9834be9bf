import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { BuildPlan } from "../../components/plan.js";
import { kinds } from "../../components/source/kinds.js";
import { itemOf } from "./item.js";
import { runSuite, type SuiteOptions, type SuiteRun } from "./run.js";

/** Loads a build's OpenCode output on real hosts, and compares what they read with the sources. */
export function checkComponents({ components, outputs }: BuildPlan, options: SuiteOptions): Promise<SuiteRun> {
  const fill = (tree: string) => {
    for (const { path, bytes, executable } of outputs.filter((output) => output.path.startsWith(".opencode/"))) {
      mkdirSync(dirname(join(tree, path)), { recursive: true });
      writeFileSync(join(tree, path), bytes, { mode: executable ? 0o755 : 0o644 });
    }
    const items = components.flatMap((component) => {
      const { kind, oac, file, path } = component;
      if (kind === "context" || !oac.targets.includes("opencode")) return [];
      return [{ ...itemOf(kind, component, file), loadedFrom: `${kinds[kind].output}/${path}` }];
    });
    return { items, instructions: [], shared: [] };
  };
  return runSuite("components", fill, options);
}
