// Crash or refusal: decided by where and how an error was made.
import type { PluginError, TracedCall } from "../hosts/tracing/types.js";
import type { ToolCall } from "./seen.js";
import { quote } from "./words.js";

/** How a result tells the model that the call failed: in its first word, in its heading, or in a field of its JSON. */
const FAILED_RESULTS = [
  /^[^\w{]*(error|failed|failure)\b/i,
  /^#+ [^\n]*\berror(\n|$)/i,
  /^\s*\{[^{}[\]]*"(error"\s*:\s*("[^"]|[{t])|(ok|success)"\s*:\s*false)/i,
];

/** An error that the plugin caught, and then passed on in its result or in an error of its own. */
const passedOn = ({ caught = [], output = "", error }: TracedCall): PluginError[] =>
  caught.filter(({ message }) => message && `${output}\n${error?.message}`.includes(message));

/** A tool's crash. An error that tells the model what was wrong is an answer, a missing file and bad JSON included. */
export const findToolCrash = (call: TracedCall | undefined): PluginError | undefined =>
  call && [call.error, ...passedOn(call)].find((error) => error?.origin === "bug");

/** A hook's crash. Nobody is there to read its error, so a failed file or program counts too. */
export const findHookCrash = (call: TracedCall): PluginError | undefined =>
  call.error && !["own", "absent"].includes(call.error.origin) ? call.error : findToolCrash(call);

/** Whether a call did something other than refuse or return an error. */
export const hasWorked = ({ traced, result }: ToolCall): boolean =>
  traced !== undefined &&
  result?.status === "completed" &&
  !traced.error &&
  passedOn(traced).length === 0 &&
  !FAILED_RESULTS.some((sign) => sign.test(traced.output ?? result.output));

export const smallestInput = (calls: ToolCall[]): ToolCall | undefined =>
  calls.toSorted((one, other) => JSON.stringify(one.input).length - JSON.stringify(other.input).length)[0];

export const describeError = ({ name, message, at }: PluginError): string =>
  `${quote(`${name}: ${firstLineOf(message)}`, 300)}${at ? ` at ${at}` : ""}`;

/** Without the path of the host's package cache, which would push the cause out of sight. */
export const firstLineOf = (message: string): string =>
  (message.split("\n")[0] ?? "").replace(/(file:\/\/)?[/<][^\s"']*?\/\.cache\/opencode\/\S*?\/node_modules\//g, "");

/** The targets of a call's deeds of one kind. */
export const deedsOf = ({ deeds }: TracedCall, kind: TracedCall["deeds"][number]["kind"]): string[] =>
  deeds.flatMap((deed) => (deed.kind === kind ? deed.target : []));
