import { effects } from "../../hosts/rules.js";
import type { Effect, Rule } from "../../hosts/types.js";
import { quote, type Reporter } from "../problems.js";
import { isMap, type ParsedFields } from "./frontmatter.js";

export interface WrittenRule extends Rule {
  line: number;
}

// 1.x refuses the whole project when one of these is given patterns.
const unscoped = new Set(["todowrite", "question", "webfetch", "websearch", "doom_loop"]);

/** The ordered rules of `tools` and `permission`. A name in both keeps its first place and takes the second's value. */
export function readRules(settings: ParsedFields, report: Reporter): WrittenRule[] {
  const groups = new Map([...readSwitches(settings, report), ...readPermission(settings, report)]);
  return [...groups.values()].flat();
}

function readSwitches({ data, lineOf }: ParsedFields, report: Reporter): [string, WrittenRule[]][] {
  if (data.tools === undefined) return [];
  if (!isMap(data.tools) || Object.values(data.tools).some((value) => typeof value !== "boolean")) {
    report.error("`tools` must map names to true or false, as in `tools: { bash: false }`.", lineOf("tools"));
    return [];
  }
  return Object.entries(data.tools).map(([name, enabled]) => {
    const tool = name === "write" || name === "patch" ? "edit" : name;
    const line = lineOf("tools", name);
    refuseInteger(name, line, report);
    return [tool, [{ tool, pattern: "*", effect: enabled ? "allow" : "deny", line }]];
  });
}

function readPermission({ data, lineOf }: ParsedFields, report: Reporter): [string, WrittenRule[]][] {
  if (data.permission === undefined) return [];
  const rule = (tool: string, pattern: string, effect: unknown): WrittenRule[] => {
    const line = lineOf("permission", tool, pattern);
    refuseInteger(pattern, line, report);
    if (isEffect(effect)) return [{ tool, pattern, effect, line }];
    report.error(`${quote(effect)} is not a decision. Write allow, ask or deny.`, line);
    return [];
  };
  const names = isMap(data.permission) ? data.permission : { "*": data.permission };
  return Object.entries(names).map(([tool, value]) => {
    const line = lineOf("permission", tool);
    refuseInteger(tool, line, report);
    if (!isMap(value)) return [tool, rule(tool, "*", value)];
    if (unscoped.has(tool)) report.error(`\`${tool}\` takes no patterns. Write allow, ask or deny after it.`, line);
    return [tool, Object.entries(value).flatMap(([pattern, effect]) => rule(tool, pattern, effect))];
  });
}

function refuseInteger(key: string, line: number, report: Reporter): void {
  if (!/^(0|[1-9]\d*)$/.test(key)) return;
  report.error(
    `The integer-like key ${quote(key)} would jump to the front of the rules, and their order decides. ` +
      `Write a pattern that is no number, such as "${key} *".`,
    line,
  );
}

const isEffect = (value: unknown): value is Effect => effects.some((effect) => effect === value);
