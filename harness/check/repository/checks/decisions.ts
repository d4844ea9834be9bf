import { quote } from "../../../components/problems.js";
import type { Line } from "../../../hosts/features.js";
import { resolve } from "../../../hosts/rules.js";
import { nameOn, rulesOn } from "../../../hosts/tool-names.js";
import { matches } from "../../../hosts/wildcard.js";
import type { Rule } from "../../../index.js";
import { about, expectNoFindings, formatRule, type RepositoryCheck } from "../findings.js";
import type { Item } from "../item.js";
import { itemsOf } from "../open.js";
import { isSimpleCommand, type ProbeCall, probesFor, probeTools, UNTRIED } from "../probe-calls.js";
import { openForProbes, sendProbes } from "../send-probes.js";

export const decisions: RepositoryCheck = {
  title: "probe calls are decided as the resolver says",
  async run(fixtures) {
    const line = fixtures.cell.line as Line;
    const hasRules = ({ rules }: Item) => rules.length > 0;
    const agents = itemsOf(fixtures, "agent").filter(hasRules);
    if (agents.length === 0) fixtures.notApplicable("No agent has a rule.");
    const repository = await openForProbes(
      fixtures,
      agents.flatMap((item) => planProbes(item, line)),
    );
    const findings: string[] = [];
    let tried = 0;
    for (const item of repository.listed.filter(hasRules)) {
      const { decisions } = await sendProbes(repository, item.name, planProbes(item, line));
      const rules = rulesOn(line, item.rules);
      for (const [{ tool, resource }, seen] of decisions) {
        const expected = resolve([...(item.agent?.rules ?? []), ...rules], nameOn(line, tool), resource)?.effect;
        if (seen !== expected)
          findings.push(about(item, `should get ${expected} for ${tool} ${quote(resource)}, and got ${seen}`));
      }
      const isReached = (rule: Rule) =>
        [...decisions.keys()].some(({ tool, resource }) => resolve([rule], nameOn(line, tool), resource));
      for (const rule of rules.filter((each) => !isReached(each)))
        fixtures.figure(UNTRIED, `${item.file}:${rule.line} ${formatRule(rule)}`);
      tried += decisions.size;
    }
    fixtures.figure("probe calls", tried);
    if (tried === 0) fixtures.notApplicable("No harmless call can try these rules.");
    expectNoFindings(fixtures, "the host decides as the resolver does", findings, repository.unlisted.filter(hasRules));
  },
};

/** For each rule, calls that it matches, and one that only a catch-all does. */
function planProbes({ rules }: Item, line: Line): ProbeCall[] {
  const probes = rulesOn(line, rules).flatMap((rule) =>
    probeTools
      .filter((tool) => matches(rule.tool, nameOn(line, tool)))
      .flatMap((tool) => [...probesFor(tool, rule.pattern), ...probesFor(tool, "*")]),
  );
  const simple = probes.filter(({ tool, resource }) => tool !== "bash" || isSimpleCommand(resource));
  return [...new Map(simple.map((each) => [`${each.tool} ${each.resource}`, each])).values()];
}
