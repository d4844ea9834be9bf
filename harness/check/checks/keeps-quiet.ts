import { withoutHostsOutput } from "../../hosts/logs.js";
import { defineCheck } from "../../record/check.js";
import type { Recording } from "../../record/recording.js";
import { beyond, list, quote } from "../../record/words.js";

export default defineCheck({
  name: "keeps quiet",
  order: 60,
  why: "What a plugin prints is drawn over the TUI, and breaks whatever parses `opencode run --format json`.",
  expected: "nothing on standard output",
  remedy: "Log through the host (`client.app.log` on 1.x) or to a file outside the project, not with console.log.",
  needs: ["histories"],
  events: ["log"],
  judge({ plugin, baseline }) {
    const printed = beyond(printedLines(plugin), printedLines(baseline)).map((line) => quote(line.replace(/\n$/, "")));
    return printed.length > 0 ? [{ observed: `the plugin printed ${list(printed)}` }] : [];
  },
});

const printedLines = ({ main }: Recording): string[] =>
  withoutHostsOutput(main.output.stdout).match(/[^\n]*\n|[^\n]+/g) ?? [];
