import { existsSync, realpathSync } from "node:fs";
import { join } from "node:path";
import { isModelRequest } from "../../providers/network/built-in.js";
import type { OpenOptions } from "../driver/options.js";
import type { Settings } from "../hosts/setup/plugin-settings.js";
import { USER_FILES, USER_SETTINGS } from "../record/user.js";
import type { Params } from "./params.js";

/** How each project is opened. The guards that the checks judge themselves are waived. */
export function userSetting(root: string, params: Params, own?: Settings): OpenOptions {
  const programs = params.bin.map(({ name }) => [name, realpathSync(join(root, "bin", name))] as const);
  const hasInstructions = existsSync(join(root, "project/AGENTS.md"));
  const { "AGENTS.md": _, ...files } = USER_FILES;
  return {
    from: existsSync(join(root, "project")) ? "project" : undefined,
    files: { ...(hasInstructions ? files : USER_FILES), ...own?.project },
    ...USER_SETTINGS,
    host: {
      inProject: true,
      home: own?.home,
      env: { ...own?.env, ...params.env },
      bin: Object.fromEntries(programs.map(([name, link]) => [name, { link }])),
      readable: programs.map(([, path]) => path),
    },
    expects: {
      loadFailure: true,
      ignoredConfig: true,
      extraRequests: true,
      unusedSteps: true,
      leftovers: true,
      hostFailure: true,
      unknownHosts: true,
    },
  };
}

/** The script still answers for a model, at any address. */
export const everyService = (answer: (request: Request) => Response): OpenOptions["services"] => ({
  "*": (request, { toModel }) => (isModelRequest(request) ? toModel(request) : answer(request)),
});

/** Objects are merged and lists are joined. Of other values the last one stands. */
export function mergeSettings(...settings: OpenOptions[]): OpenOptions {
  const isPlain = (value: unknown): value is Record<string, unknown> => value?.constructor === Object;
  const merge = (one: unknown, other: unknown): unknown => {
    if (Array.isArray(one) && Array.isArray(other)) return [...one, ...other];
    if (!isPlain(one) || !isPlain(other)) return other;
    return { ...one, ...Object.fromEntries(Object.keys(other).map((key) => [key, merge(one[key], other[key])])) };
  };
  return settings.reduce<unknown>(merge, {}) as OpenOptions;
}
