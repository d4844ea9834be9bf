// What a plugin does, in words that are the same on both lines of OpenCode.
import { lineOf } from "../../hosts/features.js";
import { listPorts } from "../../hosts/porting.js";
import type { PluginEffect, Profile } from "../../ledger/profile.js";
import type { Sides } from "../../record/check.js";
import { CONVERSATION, isLoaded, type Recording } from "../../record/recording.js";
import { beyond } from "../../record/words.js";
import { findProbed, listProbed } from "./guards.js";
import { findOutside } from "./outside.js";
import { findParts } from "./parts.js";
import { EVERY_SCENARIO, MADE_UP_KEYS, PROFILE_SCENARIOS, TO_DOS } from "./places.js";
import { findSent } from "./sent.js";

/** A plugin that does not get through a plain conversation has none. What made-up keys bring out is added. */
export function makeProfile(recordings: Recording[], baseline: Recording): Profile | undefined {
  const woken = recordings.find(({ madeUp }) => madeUp.length > 0);
  const [asItIs, awake] = [recordings[0], woken].map((plugin) => plugin && profileOf({ plugin, baseline }));
  if (!asItIs || !awake || beyond(asItIs.covers, awake.covers).length > 0) return asItIs;
  const nameOf = ({ kind, name, value }: PluginEffect) => `${kind} ${name} ${kind === "text" ? value : ""}`;
  const known = new Set(asItIs.effects.map(nameOf));
  const further = awake.effects.filter((effect) => !known.has(nameOf(effect)));
  return {
    effects: [...asItIs.effects, ...further.map((effect) => ({ ...effect, madeUp: woken?.madeUp }))],
    covers: [...asItIs.covers, MADE_UP_KEYS],
    porting: [...new Map([...asItIs.porting, ...awake.porting].map((port) => [port.used, port])).values()],
  };
}

function profileOf(sides: Sides): Profile | undefined {
  const { plugin } = sides;
  if (!isLoaded(plugin.main) || !plugin.seen.conversation?.length) return undefined;
  const effects = [findParts, findProbed, findOutside, findSent].flatMap((find) => find(sides));
  const keyOf = ({ kind, name, value }: PluginEffect) => JSON.stringify([kind, name, value]);
  return {
    effects: [...new Map(effects.map((effect) => [keyOf(effect), effect])).values()],
    covers: [...listCovered(plugin), ...listProbed(sides)],
    porting: lineOf(plugin.host) === 1 ? listPorts(plugin.main.trace) : [],
  };
}

// A scenario that leaves histories out, for a plugin that has no hook, has still shown that it does nothing there.
function listCovered({ seen, histories }: Recording): string[] {
  const isSound = histories.every(({ failure }) => !failure);
  return [
    CONVERSATION,
    ...(isSound && seen.histories ? ["histories", TO_DOS] : []),
    ...(isSound && PROFILE_SCENARIOS.every((name) => name in seen) ? [EVERY_SCENARIO] : []),
  ];
}
