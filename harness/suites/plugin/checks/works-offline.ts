import type { TracedCall } from "../../../hosts/tracing/types.js";
import { connectionsOf } from "../crashes.js";
import { defineCheck, type Finding } from "../define.js";
import offline, { LONGEST_WAIT_MS, type Offline, type Stage } from "../scenarios/offline.js";
import userConfig from "../scenarios/user-config.js";
import { beyond, list, quote } from "../words.js";

/** A refusal comes at once, so a call that tried again and took this long has paused in between. */
const LONGEST_RETRY_MS = 1500;

export default defineCheck({
  name: "works offline",
  order: 150,
  why: "On a train, behind a firewall or when a service is down, OpenCode hangs with no message.",
  expected: "start-up and turns to go on while the plugin's services are silent or away",
  remedy: `Do not await a service in set-up or in a hook. Where you must, give it \`signal: AbortSignal.timeout(1000)\`, catch the error, and do not retry there.`,
  mayBeDeliberate: true,
  scenarios: [offline],
  events: ["traffic"],
  judge({ plugin, baseline }) {
    const seen = plugin.of(offline);
    const [servers = [], usual = []] = [plugin, baseline].map((side) => side.ifPlayed(userConfig)?.mcpServers);
    return seen ? judgeOffline(seen, plugin.trace.calls, beyond(servers, usual)) : [];
  },
});

/** `usual` are the plugin's calls on the main host. A call that is as slow there does not wait for a silent service. */
export function judgeOffline(
  { services, start, silent, away }: Offline,
  usual: TracedCall[],
  addedMcpServers: string[] = [],
): Finding[] {
  const servicesAre = `${list(services) || "its service"} ${services.length > 1 ? "are" : "is"}`;
  const isSlower = ({ name, ms = 0 }: TracedCall) =>
    !usual.some((call) => call.name === name) || usual.some((call) => call.name === name && (call.ms ?? ms) < ms / 2);
  const waits = (limitMs: number) => (call: TracedCall) =>
    (call.ms ?? 0) >= limitMs && (connectionsOf(call).length > 0 || isSlower(call));
  const retries = (call: TracedCall) =>
    (call.ms ?? 0) >= LONGEST_RETRY_MS && new Set(connectionsOf(call)).size < connectionsOf(call).length;

  const judge = (
    stage: Stage | undefined,
    state: string,
    what: string,
    stalls: (call: TracedCall) => boolean,
    how: string,
  ) => {
    const call = stage?.calls.find(stalls);
    const where = call?.kind === "hook" ? `the hook ${quote(call.name)}` : `the plugin's ${call?.name}`;
    if (call) return [{ observed: `while ${servicesAre} ${state}, ${where} holds up ${what} ${how}` }];
    if (!stage?.failure) return [];
    const observed = `while ${servicesAre} ${state}, ${what} fails: ${stage.failure.split("\n")[0]}`;
    const remedy = `The host waits for the MCP servers that the plugin adds (${list(addedMcpServers)}). Give each a short \`timeout\`, or leave it disabled until the user wants it.`;
    return [{ observed, remedy: stage === silent && addedMcpServers.length > 0 ? remedy : undefined }];
  };
  const over = (limitMs: number) => `for more than ${limitMs / 1000} s`;
  return [
    ...judge(start, "silent", "start-up", waits(LONGEST_WAIT_MS.start), over(LONGEST_WAIT_MS.start)),
    ...judge(silent, "silent", "the turn", waits(LONGEST_WAIT_MS.turn), over(LONGEST_WAIT_MS.turn)),
    ...judge(away, "away", "the turn", retries, `${over(LONGEST_RETRY_MS)} with retries`),
  ];
}
