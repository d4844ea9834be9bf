import type { Log } from "./log.js";
import { isObject } from "./values.js";
import { isOlder } from "./versions.js";

export interface Options {
  typedOperations: boolean;
  stopOnDecline: boolean;
  autoMigrate: boolean;
  minimumBd: string;
  stealth: boolean;
  refreshAfterIdleMinutes: number;
  taskAgentSteps: number;
  taskAgentModel: string | null;
  luna: boolean;
  allowUnqualifiedHost: boolean;
}

export interface Switches {
  BEADS_DISABLE_PRIME: boolean;
  BEADS_DISABLE_COMPACT: boolean;
  BEADS_DISABLE_IDLE: boolean;
  BEADS_SYNC_ON_IDLE: boolean;
}

export interface Model {
  providerID: string;
  id: string;
  variant?: string;
}

export const defaults: Options = {
  typedOperations: true,
  stopOnDecline: false,
  autoMigrate: false,
  minimumBd: "1.3.1",
  stealth: false,
  refreshAfterIdleMinutes: 30,
  taskAgentSteps: 100,
  taskAgentModel: null,
  luna: false,
  allowUnqualifiedHost: false,
};

/** Never fails: what is wrong is logged, and the default stands in for it. */
export function readOptions(given: unknown, log: Log): Options {
  const options = { ...defaults };
  if (given === undefined) return options;
  if (!isObject(given)) {
    log.once("invalid-option", "The options must be an object; using the defaults.");
    return options;
  }
  for (const [name, value] of Object.entries(given)) {
    if (!isOption(name)) log.once("invalid-option", `${name} is not an option, and is ignored.`);
    else if (rules[name].accepts(value)) Object.assign(options, { [name]: value });
    else log.once("invalid-option", `${name} must be ${rules[name].wanted}; it stays ${defaults[name] ?? "unset"}.`);
  }
  return options;
}

export function readSwitches(env: NodeJS.ProcessEnv): Switches {
  return {
    BEADS_DISABLE_PRIME: env.BEADS_DISABLE_PRIME === "1",
    BEADS_DISABLE_COMPACT: env.BEADS_DISABLE_COMPACT === "1",
    BEADS_DISABLE_IDLE: env.BEADS_DISABLE_IDLE === "1",
    BEADS_SYNC_ON_IDLE: env.BEADS_SYNC_ON_IDLE === "1",
  };
}

/** Splits at the first `/` and the last `#`, since a model's id can hold both. */
export function parseModel(text: string): Model | undefined {
  const [, providerID, id, variant] =
    /^([^\s/]+)\/(\S+)#([^\s#]+)$/.exec(text) ?? /^([^\s/]+)\/([^\s#]+)$/.exec(text) ?? [];
  if (providerID === undefined || id === undefined) return undefined;
  return variant === undefined ? { providerID, id } : { providerID, id, variant };
}

interface Rule {
  wanted: string;
  accepts(value: unknown): boolean;
}

const flag: Rule = { wanted: "true or false, without quotes", accepts: (value) => typeof value === "boolean" };

const rules: Record<keyof Options, Rule> = {
  typedOperations: flag,
  stopOnDecline: flag,
  autoMigrate: flag,
  minimumBd: {
    wanted: 'a version such as "1.3.1", and 1.0.5 or newer',
    accepts: (value) => typeof value === "string" && /^\d+\.\d+\.\d+$/.test(value) && !isOlder(value, "1.0.5"),
  },
  stealth: flag,
  refreshAfterIdleMinutes: {
    wanted: "a number, 0 or more",
    accepts: (value) => Number.isFinite(value) && Number(value) >= 0,
  },
  taskAgentSteps: {
    wanted: "a whole number, 0 or more",
    accepts: (value) => Number.isSafeInteger(value) && Number(value) >= 0,
  },
  taskAgentModel: {
    wanted: '"provider/model" or "provider/model#variant"',
    accepts: (value) => typeof value === "string" && parseModel(value) !== undefined,
  },
  luna: flag,
  allowUnqualifiedHost: flag,
};

const isOption = (name: string): name is keyof Options => Object.hasOwn(rules, name);
