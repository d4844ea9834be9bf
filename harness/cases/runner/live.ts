import { join } from "node:path";
import type { Fatal } from "../../../providers/index.js";
import { type Config, type LiveConfig, parseLive } from "../../config/schema.js";
import { usageError } from "../../errors.js";
import { count } from "../../gate/words.js";
import type { Progress } from "../../provision/types.js";

/** The endpoint from the config or, where that has none, from the environment. */
export function endpointOf({ live }: Config): LiveConfig | undefined {
  const { ASSAY_LIVE_URL: url, ASSAY_LIVE_MODEL: model, ASSAY_LIVE_DIALECT: dialect } = process.env;
  if (live || !url) return live;
  const [maxRequests, maxTokens] = ["ASSAY_LIVE_MAX_REQUESTS", "ASSAY_LIVE_MAX_TOKENS"].map(limitIn);
  return parseLive({ url, model, dialect, maxRequests, maxTokens });
}

function limitIn(variable: string): number | undefined {
  const value = process.env[variable];
  if (!value) return undefined;
  if (/^[1-9]\d{0,14}$/.test(value)) return Number(value);
  throw usageError(`${variable} is "${value}", which is no limit.`, "Set it to a whole number, in digits alone.");
}

/** The relay does not translate, so a live suite speaks its endpoint's dialect. */
export function withLiveDialect(config: Config, endpoint: LiveConfig | undefined): Config {
  const suites = Object.entries(config.suites).map(([name, suite]) => [
    name,
    suite.live && endpoint ? { ...suite, dialects: [endpoint.dialect] } : suite,
  ]);
  return { ...config, suites: Object.fromEntries(suites) };
}

/** Why live cases cannot run, if they cannot. */
export function whyNotLive(wanted: boolean, endpoint: LiveConfig | undefined): string | undefined {
  if (!endpoint) return "No live model is configured. Set `live` in the config or ASSAY_LIVE_URL, and pass --live.";
  if (!wanted) return "Nothing is sent to a live model without --live.";
  const key = process.env[endpoint.keyVariable];
  if (!key) return `The live model's key is missing. Set ${endpoint.keyVariable}.`;
  if (/^[!-~]+$/.test(key)) return undefined;
  throw usageError(
    `${endpoint.keyVariable} holds a space, a line break or a character that no key has.`,
    "Set it to the key alone.",
  );
}

export const relaySocket = (scratch: string): string => join(scratch, "relay.sock");

/** Says what will go where, then starts the relay. Gives the function that ends it. */
export async function openRelay(
  { url, dialect, model, keyVariable, maxRequests, maxTokens }: LiveConfig,
  scratch: string,
  progress: Progress,
  onFatal: (fatal: Fatal) => void,
): Promise<() => Promise<void>> {
  const { origin, pathname } = new URL(url);
  progress.note(
    `Live: the prompts, project files and tool output of the live cases go to ${model} at ${origin}${pathname}, ` +
      `with the key in ${keyVariable}. The run ends after ${count(maxRequests, "request")} or ${count(maxTokens, "token")}.`,
  );
  const { startRelay } = await import("../../../providers/index.js");
  const relay = await startRelay({
    socket: relaySocket(scratch),
    endpoint: { url, dialect, model, key: process.env[keyVariable] ?? "" },
    limits: { requests: maxRequests, tokens: maxTokens },
    onFatal,
  });
  return async () => {
    await relay.close();
    progress.note(
      `Live: ${count(relay.spent.requests, "request")} and ${count(relay.spent.tokens, "token")} were used.`,
    );
  };
}
