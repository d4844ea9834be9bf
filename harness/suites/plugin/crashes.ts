import type { PluginError, TracedCall } from "../../index.js";
import { quote } from "./words.js";

/** What the engine says of text that is not what the field needs. No schema tells that it has to be a date or JSON. */
const BAD_TEXT =
  /JSON Parse error|Invalid regular expression|Invalid (Date|time value)|cannot be parsed as a URL|Invalid URL|URI error/i;

/** What a sandbox lacks, and a user's machine has: a network, a desktop and its programs. */
const LACKING =
  /^(ECONN|ENOTFOUND|EAI_|ENET|EHOST|ETIMEDOUT|EADDRINUSE|EPIPE|Connection|FailedToOpenSocket|Timeout|EXIT_127)/;
const LACKING_TEXT =
  /fetch failed|Unable to connect|socket connection was closed|command not found|not found in \$PATH|spawn\w* .*ENOENT|ENOENT.*spawn/i;

/** Whether a tool crashed. An error that tells the model what was wrong is an answer, a missing file included. */
export function isToolCrash({ origin, message, code }: PluginError): boolean {
  return origin === "bug" && !BAD_TEXT.test(message) && code !== "ERR_INVALID_ARG_VALUE" && !LACKING_TEXT.test(message);
}

/** Whether a hook crashed. Nobody is there to read its error, so a failed file or program counts too. */
export function isHookCrash({ origin, message, code = "" }: PluginError): boolean {
  return origin !== "own" && !LACKING.test(code) && !LACKING_TEXT.test(message);
}

export const describeError = ({ name, message, at }: PluginError): string =>
  `${quote(`${name}: ${firstLineOf(message)}`, 300)}${at ? ` at ${at}` : ""}`;

/** Without the path of the host's package cache, which would push the cause out of sight. */
export const firstLineOf = (message: string): string =>
  (message.split("\n")[0] ?? "").replace(/(file:\/\/)?\/[^\s"']*?\/\.cache\/opencode\/\S*?\/node_modules\//g, "");

export const endOf = ({ startedAt, ms = 0 }: TracedCall): number => startedAt + ms;

export const connectionsOf = ({ deeds }: TracedCall): string[] =>
  deeds.filter(({ kind }) => kind === "connected").map(({ target }) => target);
