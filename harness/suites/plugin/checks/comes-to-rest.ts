import { defineCheck } from "../define.js";
import conversation from "../scenarios/conversation.js";
import openToDo from "../scenarios/open-to-do.js";
import stop, { NOT_INTERRUPTED } from "../scenarios/stop.js";
import { quote } from "../words.js";

export default defineCheck({
  name: "comes to rest",
  order: 50,
  why: "Users pay for requests that they did not ask for and cannot stop.",
  expected: "no request once a session is idle or stopped",
  remedy:
    "Do not prompt a session because it went idle. If continuing is the plugin's purpose, bound it, and honour Stop.",
  mayBeDeliberate: true,
  scenarios: [conversation, openToDo, stop],
  events: ["settle"],
  judge({ plugin, fixtures }) {
    const { unprompted } = plugin.host();
    const first = unprompted[0]?.request;
    if (!first) return plugin.of(stop).interrupted ? [] : fixtures.blocked(NOT_INTERRUPTED);
    const stopped = unprompted.filter(({ afterStop }) => afterStop).length;
    const count = `${unprompted.length} request${unprompted.length > 1 ? "s" : ""} that no user asked for`;
    const scenario = plugin.scenarioOf(first.session);
    const where = scenario ? `in the scenario "${scenario}"` : "in a session of the plugin's own";
    const said = first.messages.findLast(({ role }) => role === "user")?.text ?? "";
    const observed = `${count}${stopped > 0 ? `, ${stopped} of them after Stop` : ""}; the first came ${where}, with the prompt ${quote(said)}`;
    return [{ observed, requests: [first.index] }];
  },
});
