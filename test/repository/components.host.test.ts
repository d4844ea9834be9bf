import fc from "fast-check";
import { expect, test } from "vitest";
import { stringify } from "yaml";
import { project, skill, source } from "../components/support.js";
import { assayJson, hostFlags, oneLineOrBoth, recordsOf } from "../support/assay.js";

const effect = fc.constantFrom("allow", "ask", "deny");

// Few pieces, so that the calls made from one pattern meet the others, and the order of the rules decides.
const patterns = (separator) =>
  fc
    .array(fc.constantFrom("git", "gi?", "g*", "*", "**", "a.b", "a-b", "*b"), { minLength: 1, maxLength: 3 })
    .map((pieces) => pieces.join(separator));
const rulesOver = (pattern) =>
  fc.oneof(
    { weight: 1, arbitrary: effect },
    {
      weight: 4,
      arbitrary: fc.array(fc.tuple(pattern, effect), { minLength: 2, maxLength: 4 }).map(Object.fromEntries),
    },
  );
const group = (names, pattern) => fc.tuple(fc.constantFrom(...names), rulesOver(pattern));

const permission = fc
  .array(
    fc.oneof(
      { weight: 3, arbitrary: group(["bash", "shell"], patterns(" ")) },
      { weight: 3, arbitrary: group(["read", "edit", "write", "glob"], patterns("/")) },
      {
        weight: 1,
        arbitrary: group(["skill", "task", "grep", "*", "r??d", "my_tool"], fc.constantFrom("*", "git", "g*")),
      },
    ),
    { minLength: 2, maxLength: 4 },
  )
  .map(Object.fromEntries);
const tools = fc.option(fc.dictionary(fc.constantFrom("bash", "write", "read"), fc.boolean()), {
  nil: undefined,
  freq: 2,
});

test("the hosts decide generated rule lists as the resolver does", async () => {
  const hosts = oneLineOrBoth("2.2.5");
  const numRuns = Number(process.env.ASSAY_RULE_LISTS ?? 10);
  const agents = fc.sample(fc.record({ tools, permission }), { seed: 9, numRuns }).map((fields, index) => {
    const front = stringify({ mode: "primary", ...fields }).trimEnd();
    return [`content/agents/list-${index}.md`, source(`list-${index}`, { front })];
  });
  const { root, build } = project({
    ...Object.fromEntries(agents),
    "content/agents/plan.md": source("plan", { front: 'permission: { read: { "~/notes/*": ask } }' }),
    "content/commands/git/ship.md": source("ship", { type: "command" }).replaceAll("\n", "\r\n"),
    "content/skills/s/SKILL.md": `\uFEFF${skill("s")}`,
  });
  await build();

  const { results, ledger, untried, exitCode } = await assayJson(root, ["components", "check", ...hostFlags(hosts)]);

  expect(results.filter(({ outcome }) => outcome !== "passed")).toEqual([]);
  expect({ exitCode, passed: results.length }).toEqual({ exitCode: 0, passed: 3 * hosts.length });
  expect(untried).toContainEqual({ host: hosts[0], rule: 'content/agents/plan.md:2 read "~/notes/*" ask' });
  const events = recordsOf(root, ledger).flatMap(({ event }) => event ?? []);
  for (const { value } of events.filter(({ name }) => name === "probe calls"))
    expect(value).toBeGreaterThan(4 * numRuns);
  expect(events.filter(({ kind }) => kind === "permission").length).toBeGreaterThan(numRuns);
  expect(events.filter(({ status }) => status === "denied").length).toBeGreaterThan(numRuns);
});
