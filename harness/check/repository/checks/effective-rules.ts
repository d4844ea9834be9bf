import { isDeepStrictEqual } from "node:util";
import { builtInAgents, internalAgents } from "../../../hosts/definitions.js";
import { rulesOn } from "../../../hosts/tool-names.js";
import type { Rule } from "../../../index.js";
import { about, expectNoFindings, formatRule, type RepositoryCheck } from "../findings.js";
import { itemsOf } from "../open.js";
import { openForProbes, PLAIN_AGENT } from "../send-probes.js";

/** An agent's list on the host must be that of an agent without rules, with the source's rules inserted. */
export const effectiveRules: RepositoryCheck = {
  title: "each agent's effective rules are the source's",
  async run(fixtures) {
    if (itemsOf(fixtures, "agent").length === 0) fixtures.notApplicable("There is no agent.");
    const { project, line, listed, unlisted } = await openForProbes(fixtures, []);
    const defaults = (await (await project()).agents()).find(({ name }) => name === PLAIN_AGENT)?.rules ?? [];
    const findings = listed.flatMap((item) => {
      const [written, effective] = [rulesOn(line, item.rules), item.agent?.rules ?? []];
      const holdsBefore = (trailing: number) => {
        const [start, end] = [effective.length - trailing - written.length, effective.length - trailing];
        const rest = [...builtInAgents, ...internalAgents].includes(item.name)
          ? defaults.slice(0, defaults.length - trailing)
          : effective.slice(0, start);
        const isWritten = start >= 0 && written.every((rule, index) => isSame(rule, effective[start + index]));
        return isWritten && isDeepStrictEqual([...rest, ...effective.slice(end)], defaults);
      };
      if (defaults.some((_, trailing) => holdsBefore(trailing))) return [];
      const added = effective.filter((rule) => !defaults.some((other) => isDeepStrictEqual(rule, other)));
      return [
        about(
          item,
          `should have the rules [${written.map(formatRule).join(", ")}], and has [${added.map(formatRule).join(", ")}]`,
        ),
      ];
    });
    expectNoFindings(fixtures, "the host holds the source's rules", findings, unlisted);
  },
};

// The hosts put the home folder in place of a leading `~` or `$HOME`.
function isSame(written: Rule, effective: Rule | undefined): boolean {
  if (written.tool !== effective?.tool || written.effect !== effective.effect) return false;
  const belowHome = /^(?:~|\$HOME)(\/.*|)$/s.exec(written.pattern)?.[1];
  return written.pattern === effective.pattern || (belowHome !== undefined && effective.pattern.endsWith(belowHome));
}
