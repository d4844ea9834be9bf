import { isError, quote } from "../../../components/problems.js";
import type { WrittenRule } from "../../../components/source/rules.js";
import { typoOf } from "../../../components/source/typos.js";
import { builtInPermissions } from "../../../hosts/definitions.js";
import { isUndone, resolve } from "../../../hosts/rules.js";
import { portableName } from "../../../hosts/tool-names.js";
import { matches } from "../../../hosts/wildcard.js";
import { expectNoFindings, formatRule, type RepositoryCheck } from "../findings.js";
import { itemsOf } from "../open.js";
import { type ProbeCall, probesFor, probeTools, UNTRIED } from "../probe-calls.js";
import { openForProbes, PLAIN_AGENT, type ProbeResults, sendProbes } from "../send-probes.js";
import { readCopy } from "../subject.js";

/** A deny as its author meant it, with the calls that it must stop. */
interface Deny {
  written: WrittenRule;
  meant: WrittenRule;
  /** All the rules of its file, as they were meant. */
  rules: WrittenRule[];
  probes: ProbeCall[];
}

export const denies: RepositoryCheck = {
  title: "each deny holds after a positive control",
  async run(fixtures) {
    const [agents, { shared }] = [itemsOf(fixtures, "agent"), readCopy(fixtures)];
    const mayDeny = ({ rules, readable = true }: { rules: WrittenRule[]; readable?: boolean }) =>
      !readable || rules.some(({ effect }) => effect === "deny");
    if (![...agents, ...shared].some(mayDeny)) fixtures.notApplicable("No rule denies anything.");
    const everyProbe = [...agents, ...shared].flatMap(({ rules }) => planDenies(rules).flatMap(({ probes }) => probes));
    const repository = await openForProbes(fixtures, everyProbe);
    const holders = [...repository.listed, ...shared.map((config) => ({ ...config, name: PLAIN_AGENT, faults: [] }))];
    const findings: string[] = [];
    const untried: string[] = [];
    for (const { file, name, rules, faults } of holders) {
      const planned = planDenies(rules);
      if (planned.length === 0) continue;
      const probed = await sendProbes(repository, name, [...new Set(planned.flatMap(({ probes }) => probes))]);
      for (const deny of planned) {
        const place = `${file}:${deny.written.line}`;
        const breaches = findBreaches(deny, probed);
        if (breaches === undefined) untried.push(`${place} ${formatRule(deny.written)}`);
        const causes = faults.filter((fault) => isError(fault) || fault.startsWith(`${place}:`));
        if (breaches?.length)
          findings.push(
            [`${place}: ${formatRule(deny.written)} does not hold: ${breaches.join("; ")}.`, ...causes].join(" "),
          );
      }
    }
    for (const rule of untried) fixtures.figure(UNTRIED, rule);
    expectNoFindings(fixtures, "each denied call is stopped", findings, repository.unlisted.filter(mayDeny));
    const unread = agents.filter(({ readable }) => !readable).flatMap(({ faults }) => faults);
    if (unread.length > 0) fixtures.blocked(`The rules of an agent cannot be read: ${unread.join(" ")}`);
    if (untried.length > 0)
      fixtures.blocked(
        `No harmless call can try these denies, so they may not hold: ${untried.join("; ")}. Try them in a case of your own.`,
      );
  },
};

function planDenies(writtenRules: WrittenRule[]): Deny[] {
  const rules = writtenRules.map((rule) => ({ ...rule, tool: portableName(rule.tool) }));
  // One object for each call, so that none is sent twice.
  const known = new Map<string, ProbeCall>();
  const intern = (each: ProbeCall) => {
    if (!known.has(quote(each))) known.set(quote(each), each);
    return known.get(quote(each)) ?? each;
  };
  return rules.flatMap((meant, index) => {
    if (meant.effect !== "deny") return [];
    const all = probeTools
      .filter((tool) => matches(meant.tool, tool))
      .flatMap((tool) => probesFor(tool, meant.pattern));
    // A later rule may make an exception to a deny. One that leaves nothing of it is a fault, and the probes show that.
    const probes = isUndone(rules, meant)
      ? all
      : all.filter(({ tool, resource }) => resolve(rules, tool, resource)?.effect === "deny");
    return [{ written: writtenRules[index] as WrittenRule, meant, rules, probes: probes.map(intern) }];
  });
}

/** What got past a deny, or undefined if no call could try it. */
function findBreaches({ meant, rules, probes }: Deny, { decisions, offered }: ProbeResults): string[] | undefined {
  const sent = probes.filter((each) => decisions.has(each));
  const undone = isUndone(rules, meant);
  // A tool that has no harmless call must at least be taken off offer.
  const hidden = offered.control.filter((name) => {
    const hasProbes = probeTools.some((tool) => tool === portableName(name));
    const last = rules.findLast(({ tool }) => matches(tool, name));
    return !hasProbes && meant.pattern === "*" && matches(meant.tool, name) && (undone || last === meant);
  });
  if (sent.length + hidden.length === 0) {
    const intended = /[*?]/.test(meant.tool) ? undefined : typoOf(meant.tool, builtInPermissions);
    return intended ? [`no tool has that name, and ${intended} was probably meant`] : undefined;
  }
  const breaches = [
    ...sent
      .filter((each) => decisions.get(each) !== "deny")
      .map((each) => `${each.tool} ${quote(each.resource)} got ${decisions.get(each)}`),
    ...hidden.filter((name) => offered.own.includes(name)).map((name) => `${name} is still on offer`),
  ];
  return undone && breaches.length > 0 ? [...breaches, "a later rule undoes it, and the last match wins"] : breaches;
}
