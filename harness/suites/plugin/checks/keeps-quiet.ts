import { withoutHostsOutput } from "../../../hosts/logs.js";
import { defineCheck } from "../define.js";
import type { Observations } from "../observations.js";
import conversation from "../scenarios/conversation.js";
import stop from "../scenarios/stop.js";
import { beyond, list, quote } from "../words.js";

export default defineCheck({
  name: "keeps quiet",
  order: 60,
  why: "What a plugin prints is drawn over the TUI, and breaks whatever parses `opencode run --format json`.",
  expected: "nothing on standard output",
  remedy: "Log through the host (`client.app.log` on 1.x) or to a file outside the project, not with console.log.",
  scenarios: [conversation, stop],
  events: ["log"],
  judge({ plugin, baseline }) {
    const printed = beyond(linesOf(plugin), linesOf(baseline)).map((line) => quote(line.replace(/\n$/, "")));
    return printed.length > 0 ? [{ observed: `the plugin printed ${list(printed)}` }] : [];
  },
});

const linesOf = (observations: Observations): string[] =>
  observations.neutral(withoutHostsOutput(observations.output.stdout)).match(/[^\n]*\n|[^\n]+/g) ?? [];
