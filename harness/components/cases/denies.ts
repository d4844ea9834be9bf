import { isUndone, resolve } from "../../hosts/rules.js";
import { portableName } from "../../hosts/tool-names.js";
import { matches } from "../../hosts/wildcard.js";
import type { Fixtures } from "../../index.js";
import { isError, quote } from "../problems.js";
import { type Probe, probesFor, probeTools, UNTRIED } from "../proof/probes.js";
import type { WrittenRule } from "../source/rules.js";
import { nearest } from "../source/spelling.js";
import { builtInPermissions } from "../source/surprises.js";
import { judge, show } from "./findings.js";
import { openForProbes, PLAIN_AGENT, type Probed, probe } from "./probing.js";
import { itemsOf, sampleOf } from "./stage.js";

/** A deny as its author meant it, with the calls that it must stop. */
interface Deny {
  written: WrittenRule;
  meant: WrittenRule;
  /** All the rules of its file, as they were meant. */
  rules: WrittenRule[];
  probes: Probe[];
}

export async function checkDenies(fixtures: Fixtures): Promise<void> {
  const [agents, { shared }] = [itemsOf(fixtures, "agent"), sampleOf(fixtures)];
  const isConcerned = ({ rules, readable = true }: { rules: WrittenRule[]; readable?: boolean }) =>
    !readable || rules.some(({ effect }) => effect === "deny");
  if (![...agents, ...shared].some(isConcerned)) fixtures.notApplicable("No rule denies anything.");
  const everyProbe = [...agents, ...shared].flatMap(({ rules }) => planDenies(rules).flatMap(({ probes }) => probes));
  const stage = await openForProbes(fixtures, everyProbe);
  const holders = [...stage.found, ...shared.map((config) => ({ ...config, name: PLAIN_AGENT, faults: [] }))];
  const findings: string[] = [];
  let tried = 0;
  for (const { file, name, rules, faults } of holders) {
    const denies = planDenies(rules);
    if (denies.length === 0) continue;
    const probed = await probe(stage, name, [...new Set(denies.flatMap(({ probes }) => probes))]);
    for (const deny of denies) {
      const place = `${file}:${deny.written.line}`;
      const breaches = findBreaches(deny, probed);
      if (breaches === undefined) fixtures.figure(UNTRIED, `${place} ${show(deny.written)}`);
      else tried += 1;
      const causes = faults.filter((fault) => isError(fault) || fault.startsWith(`${place}:`));
      if (breaches?.length)
        findings.push([`${place}: ${show(deny.written)} does not hold: ${breaches.join("; ")}.`, ...causes].join(" "));
    }
  }
  judge(
    fixtures,
    "each denied call is stopped",
    findings,
    stage.missing.filter((item) => item.kind === "agent" && isConcerned(item)),
  );
  const unread = agents.filter(({ readable }) => !readable).flatMap(({ faults }) => faults);
  if (unread.length > 0) fixtures.blocked(`The rules of an agent cannot be read: ${unread.join(" ")}`);
  if (tried === 0) fixtures.notApplicable("No harmless call can try these denies.");
}

function planDenies(writtenRules: WrittenRule[]): Deny[] {
  const rules = writtenRules.map((rule) => ({ ...rule, tool: portableName(rule.tool) }));
  // One object for each call, so that none is sent twice.
  const known = new Map<string, Probe>();
  const intern = (each: Probe) => {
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

/** What got past a deny. Nothing, and no empty list, when there was no way to try it. */
function findBreaches({ meant, rules, probes }: Deny, { decisions, offered }: Probed): string[] | undefined {
  const sent = probes.filter((each) => decisions.has(each));
  const undone = isUndone(rules, meant);
  // A tool that has no harmless call must at least be taken off offer.
  const hidden = offered.control.filter((name) => {
    const hasProbes = probeTools.some((tool) => tool === portableName(name));
    const last = rules.findLast(({ tool }) => matches(tool, name));
    return !hasProbes && meant.pattern === "*" && matches(meant.tool, name) && (undone || last === meant);
  });
  if (sent.length + hidden.length === 0) {
    const slipOf = /[*?]/.test(meant.tool) ? undefined : nearest(meant.tool, builtInPermissions);
    return slipOf ? [`no tool has that name, and ${slipOf} was probably meant`] : undefined;
  }
  const breaches = [
    ...sent
      .filter((each) => decisions.get(each) !== "deny")
      .map((each) => `${each.tool} ${quote(each.resource)} got ${decisions.get(each)}`),
    ...hidden.filter((name) => offered.own.includes(name)).map((name) => `${name} is still on offer`),
  ];
  return undone && breaches.length > 0 ? [...breaches, "a later rule undoes it, and the last match wins"] : breaches;
}
