import { z } from "zod";
import { effects } from "../../hosts/rules.js";
import { silent } from "../problems.js";
import type { Frontmatter } from "../source/frontmatter.js";
import { readRules, type WrittenRule } from "../source/rules.js";
import { nearest } from "../source/spelling.js";

const ruleList = z.array(z.object({ action: z.string(), resource: z.string(), effect: z.enum(effects) }));

/** The rules under `permissions` or another slip of `permission`. Their author relies on them, whatever a host does. */
export function misplacedRules({ data, lineOf }: Pick<Frontmatter, "data" | "lineOf">): WrittenRule[] {
  const keys = Object.keys(data).filter((key) => nearest(key, ["permission"]));
  return keys.flatMap((key) => {
    const list = ruleList.safeParse(data[key]).data;
    if (list)
      return list.map(({ action, resource, effect }, at) => ({
        tool: action,
        pattern: resource,
        effect,
        line: lineOf(key, at),
      }));
    return readRules({ data: { permission: data[key] }, lineOf: (_, ...path) => lineOf(key, ...path) }, silent);
  });
}
