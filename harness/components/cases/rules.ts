import { isDeepStrictEqual } from "node:util";
import type { Line } from "../../hosts/features.js";
import { resolve } from "../../hosts/rules.js";
import { nameOn, rulesOn } from "../../hosts/tool-names.js";
import type { Rule } from "../../hosts/types.js";
import { matches } from "../../hosts/wildcard.js";
import type { Fixtures } from "../../index.js";
import { quote } from "../problems.js";
import type { Item } from "../proof/inventory.js";
import { isSimpleCommand, type Probe, probesFor, probeTools, UNTRIED } from "../proof/probes.js";
import { about, judge, show } from "./findings.js";
import { openForProbes, PLAIN_AGENT, probe } from "./probing.js";
import { itemsOf } from "./stage.js";

// A file of one of these names adds to the host's own agent, which has rules before the file's.
const builtIn = ["build", "plan", "general", "explore", "compaction", "title", "summary"];

/** An agent's list on the host must be that of an agent without rules, with the source's rules set into it. */
export async function checkEffectiveRules(fixtures: Fixtures): Promise<void> {
  if (itemsOf(fixtures, "agent").length === 0) fixtures.notApplicable("There is no agent.");
  const { project, line, found, missing } = await openForProbes(fixtures, []);
  const defaults = (await (await project()).agents()).find(({ name }) => name === PLAIN_AGENT)?.rules ?? [];
  const findings = found.flatMap((item) => {
    if (!item.agent) return [];
    const [written, effective] = [rulesOn(line, item.rules), item.agent.rules];
    const holdsBefore = (trailing: number) => {
      const [start, end] = [effective.length - trailing - written.length, effective.length - trailing];
      const rest = builtIn.includes(item.name)
        ? defaults.slice(0, defaults.length - trailing)
        : effective.slice(0, start);
      const isWritten = start >= 0 && written.every((rule, index) => isSame(rule, effective[start + index]));
      return isWritten && isDeepStrictEqual([...rest, ...effective.slice(end)], defaults);
    };
    if (defaults.some((_, trailing) => holdsBefore(trailing))) return [];
    const added = effective.filter((rule) => !defaults.some((other) => isDeepStrictEqual(rule, other)));
    return [
      about(item, `should have the rules [${written.map(show).join(", ")}], and has [${added.map(show).join(", ")}]`),
    ];
  });
  judge(
    fixtures,
    "the host holds the source's rules",
    findings,
    missing.filter(({ kind }) => kind === "agent"),
  );
}

export async function checkProbes(fixtures: Fixtures): Promise<void> {
  const line = fixtures.cell.line as Line;
  const planned = new Map(itemsOf(fixtures, "agent").map((item) => [item.file, planProbes(item, line)]));
  if (itemsOf(fixtures, "agent").every(({ rules }) => rules.length === 0))
    fixtures.notApplicable("No agent has a rule.");
  const stage = await openForProbes(fixtures, [...planned.values()].flat());
  const findings: string[] = [];
  let tried = 0;
  for (const item of stage.found.filter(({ rules }) => rules.length > 0)) {
    const { decisions } = await probe(stage, item.name, planned.get(item.file) ?? []);
    const rules = rulesOn(line, item.rules);
    for (const [{ tool, resource }, seen] of decisions) {
      const name = nameOn(line, tool);
      const expected = (resolve(rules, name, resource) ?? resolve(item.agent?.rules ?? [], name, resource))?.effect;
      if (seen !== expected)
        findings.push(about(item, `should get ${expected} for ${tool} ${quote(resource)}, and got ${seen}`));
    }
    const reaches = (rule: Rule) =>
      [...decisions.keys()].some(({ tool, resource }) => resolve([rule], nameOn(line, tool), resource));
    for (const rule of rules.filter((each) => !reaches(each)))
      fixtures.figure(UNTRIED, `${item.file}:${rule.line} ${show(rule)}`);
    tried += decisions.size;
  }
  fixtures.figure("probe calls", tried);
  if (tried === 0) fixtures.notApplicable("No harmless call can try these rules.");
  judge(
    fixtures,
    "the host decides as the resolver does",
    findings,
    stage.missing.filter(({ rules }) => rules.length > 0),
  );
}

/** For each rule, calls that it matches, and one that only a catch-all does. */
function planProbes({ rules }: Item, line: Line): Probe[] {
  const probes = rulesOn(line, rules).flatMap((rule) =>
    probeTools
      .filter((tool) => matches(rule.tool, nameOn(line, tool)))
      .flatMap((tool) => [...probesFor(tool, rule.pattern), ...probesFor(tool, "*")]),
  );
  const simple = probes.filter(({ tool, resource }) => tool !== "bash" || isSimpleCommand(resource));
  return [...new Map(simple.map((each) => [`${each.tool} ${each.resource}`, each])).values()];
}

// The hosts put the home folder in place of a leading `~` or `$HOME`.
function isSame(written: Rule, effective: Rule | undefined): boolean {
  if (written.tool !== effective?.tool || written.effect !== effective.effect) return false;
  const belowHome = /^(?:~|\$HOME)(\/.*|)$/s.exec(written.pattern)?.[1];
  return written.pattern === effective.pattern || (belowHome !== undefined && effective.pattern.endsWith(belowHome));
}
