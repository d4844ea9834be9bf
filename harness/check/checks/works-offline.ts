import { defineCheck } from "../../record/check.js";
import { seenIn } from "../../record/recording.js";
import { findStalls } from "../../record/stalls.js";
import { beyond, list, quote } from "../../record/words.js";
export default defineCheck({
  name: "works offline",
  order: 150,
  why: "On a train, behind a firewall or when a service is down, OpenCode hangs with no message.",
  expected: "start-up and turns to go on while the plugin's services do not answer or cannot be reached",
  remedy:
    "Do not await a service in set-up or in a hook. Where you must, give it `signal: AbortSignal.timeout(1000)`, catch the error, and do not retry there.",
  mayBeDeliberate: true,
  needs: ["offline"],
  shows: ["offline"],
  events: ["traffic"],
  judge({ plugin, baseline }) {
    const { services = [], outages = [] } = seenIn(plugin, "offline") ?? {};
    const [servers = [], usual = []] = [plugin, baseline].map(({ seen }) => seen["the user's config"]?.mcpServers);
    const [first = [], second = []] = outages.map((outage) => findStalls(outage, plugin.main.trace.calls));
    const twice = first.filter((one) => second.some((it) => it.services === one.services && it.what === one.what));
    return twice.map(({ services: state, what, call, limitMs, failure = "", hostWaits }) => {
      const outage = `while ${list(services) || "its service"} ${services.length > 1 ? "are" : "is"} ${state}`;
      if (hostWaits) {
        const added = list(beyond(servers, usual));
        return {
          observed: `${outage}, OpenCode itself holds up the turn${added && `: it waits for the MCP servers that the plugin adds (${added})`}`,
          remedy: "Give each MCP server a short `timeout`, or leave it disabled until the user wants it.",
          mayBeMeant: true,
        };
      }
      if (!call) return { observed: `${outage}, ${what} fails: ${failure.split("\n")[0]}` };
      const where = call.kind === "hook" ? `the hook ${quote(call.name)}` : `the plugin's ${call.name}`;
      const how = `for more than ${limitMs / 1000} s${state === "away" ? " with retries" : ""}`;
      return { observed: `${outage}, ${where} holds up ${what} ${how}` };
    });
  },
});
