import { isNode, visit } from "yaml";
import { z } from "zod";
import type { Reporter } from "../problems.js";
import { claudeTools, targetNames } from "../targets/table.js";
import type { Frontmatter } from "./frontmatter.js";
import { type Kind, kinds } from "./kinds.js";
import { validate } from "./schema.js";

const text = z.string().min(1, "it must not be empty");
const id = z.string().regex(/^[\p{L}\p{N}][\p{L}\p{M}\p{N}._/-]*$/u, "use letters, digits, `.`, `_`, `-` and `/`");
const list = <T>(item: z.ZodType<T>) => z.preprocess((value) => value ?? [], z.array(item));

const reference = z.union(
  [
    z.string().regex(/^[^:\s]+:\S/, 'write "<type>:<id>"'),
    z.strictObject({ type: text, id: text }).transform((parts) => `${parts.type}:${parts.id}`),
  ],
  'write "<type>:<id>", with no space after the colon',
);

const claudeOverride = z.strictObject({
  name: text.optional(),
  model: text.optional(),
  tools: z.array(z.enum(Object.keys(claudeTools) as (keyof typeof claudeTools)[])).optional(),
});

const block = z.strictObject({
  id,
  name: text,
  category: text,
  type: z.string(),
  version: text.default("1.0.0"),
  author: text.optional(),
  tags: list(text),
  aliases: list(id),
  dependencies: list(reference),
  targets: z.array(z.enum(targetNames)).min(1, "name at least one target").default(["opencode"]),
  overrides: z.strictObject({ "claude-code": claudeOverride.optional() }).nullish(),
});

/** A source's `oac:` block, in the format of OpenAgentsControl. */
export type Oac = z.infer<typeof block>;

export function readOac(kind: Kind, frontmatter: Frontmatter, report: Reporter): Oac | undefined {
  const { document, lineOf } = frontmatter;
  const node = document.get("oac", true);
  if (!isNode(node)) {
    const example = `oac: { id: my-id, name: My name, category: core, type: ${kinds[kind].types[0]} }`;
    report.error(`There is no \`oac:\` block. Add \`${example}\` to the frontmatter, or move the file away.`, 1);
    return undefined;
  }
  // Every value of the block is text, so `version: 1.10` must not become the number 1.1.
  const literal = node.clone() as typeof node;
  visit(literal, {
    Scalar(position, scalar) {
      if (position !== "key" && scalar.value !== null && typeof scalar.value !== "string") scalar.value = scalar.source;
    },
  });
  const oac = validate(block, literal.toJS(document), { at: ["oac"], lineOf, report });
  const types = z.enum(kinds[kind].types, `under ${kinds[kind].source}/ it is ${kinds[kind].types.join(" or ")}`);
  return oac && validate(types, oac.type, { at: ["oac", "type"], lineOf, report }) ? oac : undefined;
}
