// Plays the scenarios of a check on their hosts.

import { existsSync } from "node:fs";
import { join } from "node:path";
import type { CellContext } from "../driver/context.js";
import type { Fixtures } from "../driver/fixtures.js";
import type { OpenOptions } from "../driver/options.js";
import type { Project } from "../driver/project.js";
import { lineOf } from "../hosts/features.js";
import { MADE_UP_VARIABLE } from "../hosts/tracing/variables.js";
import { type History, MADE_UP_ANSWER, ONLINE, PROJECT_KINDS } from "../record/actions.js";
import { rebuildFiles } from "../record/imported/files.js";
import { commandsOf, settingsOf } from "../record/imported/setting.js";
import { recordedShell } from "../record/imported/shell.js";
import { Recorder } from "../record/recorder.js";
import { blocked, CUT_SHORT, isLoaded, type Recording } from "../record/recording.js";
import { confinesPlugins } from "../sandbox/isolation.js";
import { type HostPlan, playHost } from "./host-run.js";
import type { Job } from "./job.js";
import { missingEntry } from "./package.js";
import { importFolder } from "./registry.js";
import { defineScenario, type Scenario } from "./scenario.js";
import { replayUnderNode } from "./scenarios/under-node.js";
import { everyService, mergeSettings, userSetting } from "./settings.js";

const SCENARIOS: Scenario[] = await importFolder<Scenario>("scenarios");

export interface Stage extends Job {
  /** The variables for which the plugin gets a made-up key. */
  madeUp: string[];
  baseline(): Promise<Recording>;
}

type Into = HostPlan["into"];

/** Plays every scenario, on the main host and on the untouched one at the same time. */
export async function playScenarios(stage: Stage): Promise<Recording> {
  const { context, hasPlugin, isBrief, only, madeUp } = stage;
  const recorder = new Recorder(context);
  const into: Into = { seen: {}, scenarios: {}, histories: [] };
  const wanted = SCENARIOS.filter(({ name }) => only?.includes(name) ?? true);
  const due = wanted.filter(({ hasBaseline, when }) => (isBrief ? when === "first" : hasPlugin || hasBaseline));
  let used!: (projects: Project[] | undefined) => void;
  const afterUse = new Promise<Project[] | undefined>((resolve) => {
    used = resolve;
  });
  const play = (isUntouched: boolean) =>
    recorder.run(async (fixtures) => {
      const plan = planFor(stage, fixtures, isUntouched, into);
      const result = await playHost(fixtures, {
        ...plan,
        scenarios: due.filter((scenario) => Boolean(scenario.isUntouched) === isUntouched),
        afterUse: async () => (await afterUse) ?? blocked(CUT_SHORT),
        onPhaseEnd: (phase, projects) => !isUntouched && phase === "use" && used([...projects]),
      });
      if (
        !isUntouched &&
        due.some(({ name }) => name === "under Node") &&
        isLoaded(result) &&
        !into.scenarios["under Node"]
      ) {
        into.seen["under Node"] = await replayUnderNode(fixtures, context, plan.setting, []).catch(() => null);
      }
      return result;
    });
  const plays = [
    play(false).finally(() => used(undefined)),
    hasPlugin && !isBrief && !only ? play(true) : undefined,
  ] as const;
  await Promise.allSettled(plays);
  const [main, untouched] = await Promise.all(plays);
  const { events, hostsStarted, ms } = recorder;
  const played = { ...into, main, untouched, events, hostsStarted, ms, madeUp, repeats: [] };
  return recorder.withoutPaths({ ...played, host: context.cell.host ?? "", subject: describePackage(context) });
}

/** Some histories, and what the host showed meanwhile. */
export interface Round extends Pick<Recording, "histories" | "main" | "events" | "hostsStarted"> {}

/** Plays histories at the same time, in a new project on a new host. They have one `place`. */
export async function playRound(stage: Stage, histories: Record<string, History>): Promise<Round> {
  const recorder = new Recorder(stage.context);
  const into: Into = { seen: {}, scenarios: {}, histories: [] };
  const [first] = Object.values(histories);
  const round = defineScenario({
    name: "work",
    when: "use",
    play: ({ playAll }) => playAll(histories).then(() => null),
  });
  const main = await recorder.run((fixtures) => {
    const plan = planFor(stage, fixtures, false, into);
    const shared = [...plan.shared, ...(first ? settingsFor(first, stage) : [])];
    return playHost(fixtures, { ...plan, shared, scenarios: [round], afterUse: async () => [] });
  });
  const { events, hostsStarted } = recorder;
  return recorder.withoutPaths({ histories: into.histories, main, events, hostsStarted });
}

function settingsFor(history: History, { context }: Stage): OpenOptions[] {
  if (history.place === ONLINE) return [{ services: everyService(() => Response.json(MADE_UP_ANSWER)) }];
  if (!history.isImported) return history.place ? [PROJECT_KINDS[history.place]] : [];
  const isGiven = (path: string) => existsSync(join(context.root, "project", path));
  const files = Object.entries(rebuildFiles(history.actions)).filter(([path]) => !isGiven(path));
  return [{ files: Object.fromEntries(files) }, settingsOf(history), recordedShell(commandsOf(history))];
}

function planFor(
  stage: Stage,
  { cell }: Fixtures,
  isUntouched: boolean,
  into: Into,
): Omit<HostPlan, "scenarios" | "afterUse"> {
  const { context, params, own, hasPlugin, madeUp } = stage;
  const keys = madeUp.length > 0 ? { host: { env: { [MADE_UP_VARIABLE]: madeUp.join() } } } : {};
  return {
    ...{ hasPlugin, isUntouched, into },
    cellContext: context,
    mayRunTools: confinesPlugins(context.sandboxing.isolation) || params.acceptsRisk,
    setting: mergeSettings(userSetting(context.root, params, own), keys),
    // Of all the host's scenarios, so that the project is the same with the plugin and without it.
    shared: SCENARIOS.filter((scenario) => Boolean(scenario.isUntouched) === isUntouched).map(({ setting = {} }) =>
      typeof setting === "function" ? setting(cell) : setting,
    ),
    baselineParts: async () => (await stage.baseline()).main.parts,
  };
}

function describePackage({ subject, cell, plugins = [] }: CellContext): Recording["subject"] {
  const { name = "", modules = "", manifest = {} } = subject ?? {};
  const missing = subject && missingEntry(join(modules, name), manifest, lineOf(cell.host ?? ""));
  return { name, missingEntry: missing, isSet: plugins.length > 1 };
}
