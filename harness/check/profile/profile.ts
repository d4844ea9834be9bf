// What a plugin does, in words that are the same on both lines of OpenCode.
import { lineOf } from "../../hosts/features.js";
import { listPorts } from "../../hosts/porting.js";
import type { PluginEffect, Profile } from "../../ledger/profile.js";
import type { Sides } from "../../record/check.js";
import { CONVERSATION, isLoaded, type Recording } from "../../record/recording.js";
import { findProbed, listProbed } from "./guards.js";
import { findOutside } from "./outside.js";
import { findParts } from "./parts.js";
import { EVERY_SCENARIO, PROFILE_SCENARIOS, TO_DOS } from "./places.js";
import { findSent } from "./sent.js";

/** A plugin that does not get through a plain conversation has none. */
export function makeProfile(sides: Sides): Profile | undefined {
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
