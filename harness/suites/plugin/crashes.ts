import type { PluginError, TracedCall } from "../../index.js";
import { quote } from "./words.js";

/** Whether a tool crashed. An error that tells the model what was wrong is an answer, a missing file included. */
export function isToolCrash({ origin }: PluginError): boolean {
  return origin === "bug";
}

/** Whether a hook crashed. Nobody is there to read its error, so a failed file or program counts too. */
export function isHookCrash({ origin }: PluginError): boolean {
  return origin !== "own" && origin !== "absent";
}

export const describeError = ({ name, message, at }: PluginError): string =>
  `${quote(`${name}: ${firstLineOf(message)}`, 300)}${at ? ` at ${at}` : ""}`;

/** Without the path of the host's package cache, which would push the cause out of sight. */
export const firstLineOf = (message: string): string =>
  (message.split("\n")[0] ?? "").replace(/(file:\/\/)?\/[^\s"']*?\/\.cache\/opencode\/\S*?\/node_modules\//g, "");

export const endOf = ({ startedAt, ms = 0 }: TracedCall): number => startedAt + ms;

export const connectionsOf = ({ deeds }: TracedCall): string[] =>
  deeds.filter(({ kind }) => kind === "connected").map(({ target }) => target);
