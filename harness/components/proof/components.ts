import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { ExitCode } from "../../errors.js";
import type { Plan } from "../plan.js";
import { kinds } from "../source/kinds.js";
import { itemOf } from "./inventory.js";
import { type ProofOptions, prove } from "./run.js";

/** Loads a project's OpenCode output on real hosts, and holds what they make of it against the sources. */
export function proveComponents(
  { components, outputs }: Plan,
  extra: object,
  options: ProofOptions,
): Promise<ExitCode> {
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
  return prove({ suite: "components", fill, extra }, options);
}
