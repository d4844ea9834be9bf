import type { Line } from "./features.js";
import type { ConfiguredPlugin, Surroundings } from "./plugin-sources.js";
import { findPlugins as onV1 } from "./v1/setup.js";
import { findPlugins as onV2 } from "./v2/setup.js";

export type { ConfiguredPlugin, Surroundings };

/**
 * The plugins that a host of this line would try to load, in its order. It reads config files and lists folders, and
 * opens nothing else. A config that does not parse is a usage error that names the line.
 */
export const findPlugins = (line: Line, around: Surroundings): ConfiguredPlugin[] =>
  line === 1 ? onV1(around) : onV2(around);
