import type { Content } from "../content.js";
import { findCollisions } from "../paths.js";
import type { Problems, Reporter } from "../problems.js";
import type { Component } from "../source/load.js";
import { emitClaudeCode } from "./claude-code.js";
import { emitOpenCode } from "./opencode.js";
import { type TargetName, targetNames, targets } from "./table.js";

export interface BuiltFile extends Content {
  /** In the project. */
  path: string;
  component: Component;
}

const emitters = { opencode: emitOpenCode, "claude-code": emitClaudeCode };

/** The files of every component for each of its targets. A component's own file comes before its others. */
export function emitAll(components: Component[], problems: Problems): BuiltFile[] {
  const outputs = components.flatMap((component) =>
    targetNames.flatMap((target) => emit(component, target, problems.about(component.file))),
  );
  const owners = new Map<string, Component>();
  for (const { path, component } of outputs) {
    const owner = owners.get(path);
    const line = component.frontmatter.lineOf("oac", "overrides");
    if (owner) problems.about(component.file).error(`${owner.file} is built to ${path} too. Rename one of them.`, line);
    owners.set(path, component);
  }
  for (const [first, second] of findCollisions(owners.keys())) {
    problems.about(second).error(`On macOS or Windows this is the same path as ${first}. Rename one of the sources.`);
  }
  return outputs;
}

function emit(component: Component, target: TargetName, report: Reporter): BuiltFile[] {
  const { oac, kind, frontmatter } = component;
  const { folders, scopedRules } = targets[target];
  const override = target === "opencode" ? undefined : oac.overrides?.[target];
  const line = frontmatter.lineOf("oac", "targets");
  if (!oac.targets.includes(target)) {
    if (override) report.warn(`The overrides for ${target} do nothing, as it is not among \`oac.targets\`.`, line);
  } else if (folders[kind] === undefined) {
    report.error(`The target ${target} cannot express a ${kind}. Take it out of \`oac.targets\`.`, line);
  } else if (!scopedRules && override?.tools === undefined) {
    const cause = `The target ${target} cannot carry scoped rules, and the build never guesses a grant.`;
    report.error(`${cause} List the tools in \`oac.overrides.${target}.tools\`.`, line);
  } else {
    const files = emitters[target](component, report);
    return files.map(([path, content]) => ({ ...content, path: `${folders[kind]}/${path}`, component }));
  }
  return [];
}
