import type { CellContext } from "../../api/context.js";
import { record } from "../../index.js";
import { hasOuterLayer } from "../../sandbox/namespaces.js";
import { requireSound, storeBaseline, storedBaseline } from "./baseline.js";
import type { Comparison } from "./define.js";
import { Observations } from "./observations.js";
import type { Params } from "./params.js";
import { type HostPlan, playHost } from "./play.js";
import { SCENARIOS } from "./registry.js";
import { hostOf, type Scenario } from "./scenario.js";
import { userSetting } from "./user.js";

type Plan = Pick<HostPlan, "hasPlugin" | "setting" | "mayRunTools" | "started" | "baselineParts">;

/** Plays every scenario with the plugin and without it, on all their hosts at the same time. */
export async function observe(context: CellContext, params: Params): Promise<Comparison> {
  const shared = {
    setting: userSetting(context.root, params),
    mayRunTools: hasOuterLayer(context.sandboxing.isolation) || params.acceptsRisk,
  };
  const loaded = deferred<boolean>();
  const baselineParts = async () => (await baseline).parts;
  const playBaseline = async (): Promise<Observations> => {
    const scenarios = SCENARIOS.filter((scenario) => scenario.baseline !== false);
    const played = await playAll(scenarios, {
      ...shared,
      baselineParts,
      hasPlugin: false,
      started: () => loaded.promise,
    });
    for (const { value } of Object.values(played.recordings)) requireSound(value);
    if (await loaded.promise) storeBaseline(context, played);
    return played;
  };
  const baseline: Promise<Observations> = Promise.resolve(storedBaseline(context) ?? playBaseline());
  const started = async (isLoaded: boolean): Promise<boolean> => {
    if (isLoaded) loaded.resolve(true);
    return isLoaded;
  };
  const plugin = playAll(SCENARIOS, { ...shared, baselineParts, hasPlugin: true, started });
  await Promise.allSettled([baseline, plugin.finally(() => loaded.resolve(false))]);
  return { baseline: await baseline, plugin: await plugin };
}

async function playAll(scenarios: Scenario[], plan: Plan): Promise<Observations> {
  const results = new Map(scenarios.map((scenario) => [scenario, deferred<unknown>()]));
  const recordings = [...new Set(scenarios.map(hostOf))].map(async (name) => {
    const recording = await record((fixtures) =>
      playHost(fixtures, {
        ...plan,
        name,
        scenarios: scenarios.filter((scenario) => hostOf(scenario) === name),
        settings: SCENARIOS.filter((scenario) => hostOf(scenario) === name).map(({ setting }) => setting),
        announce: (scenario, seen) => results.get(scenario)?.resolve(seen),
        resultOf: async (scenario) => results.get(scenario)?.promise,
      }),
    );
    return [name, recording] as const;
  });
  await Promise.allSettled(recordings);
  return new Observations(Object.fromEntries(await Promise.all(recordings)));
}

function deferred<Value>(): { promise: Promise<Value>; resolve(value: Value): void } {
  let resolve!: (value: Value) => void;
  const promise = new Promise<Value>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}
