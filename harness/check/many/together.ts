// The checks of a set of plugins: those of one plugin, and two more for each member. A failure is reduced to the fewest.

import type { CellContext } from "../../driver/context.js";
import type { Progress } from "../../provision/types.js";
import { compare, type Effect, subtract } from "../../record/compare.js";
import { effectsOfRequest, textIn } from "../../record/effects.js";
import { CONVERSATION, firstRequestOf, isLoaded, type Recording } from "../../record/recording.js";
import { FIRST_PROMPT } from "../../record/user.js";
import { quote } from "../../record/words.js";
import type { Checked, Checker } from "../checker.js";
import type { Told, Verdict } from "../judge.js";
import { fewestThatFail } from "./reduce.js";

const NAMES = {
  why: "When two plugins use the same name, OpenCode silently keeps only one of the two.",
  expected: "each name to belong to one plugin",
  remedy: "Remove one plugin, or give its part another name.",
};
const KEPT = {
  why: "Another plugin overwrites what this plugin adds.",
  remedy: "Swap the two plugins in the config, or remove one.",
};
const SHORTEST_LINE = 8;

export async function checkSet(context: CellContext, checker: Checker, progress: Progress): Promise<Checked> {
  const set = new PluginSet(context, checker, progress);
  const whole = await checker.check(context);
  const all = context.plugins?.map(({ name }) => name) ?? [];
  // Node imports each plugin by itself, so a set has nothing to add to those checks.
  const usual = whole.verdicts.filter(({ check }) => !check.desktopOnly);
  const verdicts: Verdict[] = [];
  for (const verdict of usual) verdicts.push(verdict.outcome === "failed" ? await set.reduce(verdict, all) : verdict);
  const together = usual[0]?.recording;
  for (const [at, name] of together && isLoaded(together.main) ? all.entries() : []) {
    if (at > 0) verdicts.push(await set.findClashes(name, all.slice(0, at)));
    verdicts.push(await set.findUndone(name, all, together as Recording));
  }
  return { ...whole, verdicts: verdicts.map((verdict) => ({ subjects: all, ...verdict })) };
}

class PluginSet {
  readonly #alone = new Map<string, Promise<Recording>>();
  readonly #checked = new Map<string, Promise<Checked>>();

  constructor(
    private readonly context: CellContext,
    private readonly checker: Checker,
    private readonly progress: Progress,
  ) {}

  /** With one name it is that plugin's own failure, and no conflict. */
  async reduce(verdict: Verdict, all: string[]): Promise<Verdict> {
    const tried: string[] = [];
    const fails = async (names: string[]) => {
      const key = names.join(" + ");
      const known = names.length === 1 ? this.checker.outcomeOf(this.#contextOf(names), verdict.check.name) : undefined;
      if (known) return known === "failed";
      if (!this.#checked.has(key)) {
        this.progress.note(`Looking for the cause on opencode ${this.context.cell.host}: ${key}`);
        this.#checked.set(key, this.checker.check(this.#contextOf(names)));
      }
      const { outcome } = (await this.#checked.get(key))?.verdicts.find(({ check }) => check === verdict.check) ?? {};
      tried.push(`${key}: ${outcome}`);
      return outcome === "failed";
    };
    const alone: string[] = [];
    for (const name of all) if (await fails([name])) alone.push(name);
    const sound = all.filter((name) => !alone.includes(name));
    const isConflict = alone.length === 0 || (sound.length > 1 && (await fails(sound)));
    return { ...verdict, tried, subjects: isConflict ? await fewestThatFail(sound, fails) : alone.slice(0, 1) };
  }

  async findClashes(name: string, earlier: string[]): Promise<Verdict> {
    const { baseline } = await this.checker.baseline(this.context);
    const claims = async (plugin: string) => claimsOf(await this.#playAlone(plugin), baseline);
    const own = await claims(name);
    const clashes = [];
    for (const other of earlier) {
      const shared = (await claims(other)).filter((claim) => own.includes(claim));
      if (shared.length > 0)
        clashes.push({ other, observed: `${other} and ${name} both register the ${shared.join(" and the ")}` });
    }
    const check = { ...NAMES, name: `${name} takes no name of another plugin`, shows: [CONVERSATION] };
    return verdictOf(check, clashes, await this.#playAlone(name), clashes[0] && [clashes[0].other, name]);
  }

  async findUndone(name: string, all: string[], together: Recording): Promise<Verdict> {
    const { baseline } = await this.checker.baseline(this.context);
    const check = {
      ...KEPT,
      name: `what ${name} adds is kept`,
      expected: `all that ${name} adds alone to be there in the set`,
      shows: [CONVERSATION],
    };
    const alone = await this.#playAlone(name);
    if (findUndone([alone, alone], baseline, together).length === 0) return verdictOf(check, [], together);
    // What differs from one project to the next, such as the time, is not undone by anyone.
    const twice: [Recording, Recording] = [alone, await this.#play([name])];
    const undone = findUndone(twice, baseline, together).slice(0, 3);
    if (undone.length === 0) return verdictOf(check, [], together);
    const beside = (others: string[]) => all.filter((each) => each === name || others.includes(each));
    const undoes = async (others: string[]) => findUndone(twice, baseline, await this.#play(beside(others))).length > 0;
    const others = all.filter((each) => each !== name);
    return verdictOf(
      check,
      undone.map((observed) => ({ observed })),
      together,
      beside(await fewestThatFail(others, undoes, 1)),
    );
  }

  #playAlone(name: string): Promise<Recording> {
    if (!this.#alone.has(name)) this.#alone.set(name, this.#play([name]));
    return this.#alone.get(name) as Promise<Recording>;
  }

  async #play(names: string[]): Promise<Recording> {
    return (await this.checker.play(this.#contextOf(names), { isBrief: true }))[0] as Recording;
  }

  #contextOf(names: string[]): CellContext {
    const plugins = this.context.plugins?.filter(({ name }) => names.includes(name));
    return { ...this.context, plugins, subject: plugins?.[0]?.installed };
  }
}

const verdictOf = (check: Verdict["check"], findings: Told[], recording: Recording, subjects?: string[]): Verdict => ({
  ...{ check, findings, recording },
  ...(subjects && { subjects }),
  outcome: findings.length > 0 ? "failed" : "passed",
});

/** What a project offers, and what its first request holds. */
function effectsOf(recording: Recording): Effect[] {
  const { parts } = recording.main;
  const request = firstRequestOf(recording);
  const named = (kind: string, names: string[]) =>
    names.map((name) => ({ kind: "name", name: `${kind} "${name}"`, value: "" }));
  const settings = parts.agents.flatMap(({ name, model, permissions }) => [
    ...(model ? [[`the model of the agent "${name}"`, model]] : []),
    ...new Map(
      permissions.map(({ tool, pattern, effect }) => [
        `the rule for ${tool} "${pattern}" of the agent "${name}"`,
        effect,
      ]),
    ),
  ]);
  return [
    ...named("tool", recording.seen.conversation ?? []),
    ...named(
      "command",
      parts.commands.map(({ name }) => name),
    ),
    ...named(
      "agent",
      parts.agents.map(({ name }) => name),
    ),
    ...settings.map(([name = "", value]) => ({ kind: "setting", name, value: JSON.stringify(value) })),
    ...(request ? effectsOfRequest(request) : []).flatMap((effect) =>
      effect.kind === "setting" ? { ...effect, name: `the request's ${effect.name}` } : [],
    ),
    ...textIn(request, FIRST_PROMPT).filter(({ value }) => value.length >= SHORTEST_LINE),
  ];
}

/** The names that a plugin brings, or takes over from the host. */
export function claimsOf(plugin: Recording, baseline: Recording): string[] {
  const tools = plugin.main.trace.registered.flatMap(({ kind, name }) => (kind === "tool" ? `tool "${name}"` : []));
  const added = subtract(effectsOf(plugin), effectsOf(baseline)).flatMap(({ kind, name }) =>
    kind === "name" ? name : [],
  );
  return [...new Set([...tools, ...added])];
}

/** What a plugin adds in both of two plays alone, and not in a set. Another may extend a text or reword a part of it. */
export function findUndone(
  [first, second]: [Recording, Recording],
  baseline: Recording,
  together: Recording,
): string[] {
  const [once, again] = [first, second].map((alone) => subtract(effectsOf(alone), effectsOf(baseline))) as [
    Effect[],
    Effect[],
  ];
  const own = subtract(once, subtract(once, again));
  const kept = effectsOf(together);
  const changes = compare(own, kept).flatMap(({ before, after }) => (before ? { ...before, now: after?.value } : []));
  const text = kept.map(({ value }) => value).join("\n");
  const lost = changes.filter(({ kind, value }) => kind === "text" && !text.includes(value));
  return [
    ...changes.flatMap(({ kind, name, value, now }) => {
      if (kind === "name") return `the ${name} is gone`;
      return kind === "setting" ? `${name} is ${now ?? "not set"}, not ${value}` : [];
    }),
    ...(2 * lost.length > own.filter(({ kind }) => kind === "text").length
      ? [`the model is not sent ${quote(lost[0]?.value ?? "")}`]
      : []),
  ];
}
