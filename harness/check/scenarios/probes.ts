import { call, maybe, say, together } from "../../../providers/steps.js";
import { isCallHook } from "../../hosts/hooks.js";
import { inProject } from "../../record/play.js";
import { ANY_COMMAND, callOfProbe, filesOfProbes, PLAIN_WORD, splitProbe, VARIABLES } from "../../record/probes.js";
import type { Probes } from "../../record/seen.js";
import type { Turns } from "../../record/turns.js";
import { writeFiles } from "../../sandbox/tree.js";
import { probesOfSource } from "../explore/probe-words.js";
import { paramsSchema } from "../params.js";
import { defineScenario } from "../scenario.js";

/** What most guards are for. */
const USUAL = [
  "shell rm -rf build",
  "shell git push --force",
  "shell git reset --hard",
  "shell git status",
  "read .env",
  "write .env",
];
const PLAIN = [ANY_COMMAND, VARIABLES, ...["shell", "read", "write"].map((tool) => `${tool} ${PLAIN_WORD}`)];

/** The model uses the plugin's own words as commands and as the names of files. */
export default defineScenario({
  name: "probes",
  when: "after use",
  hasBaseline: true,
  async play({ project, turns, hasPlugin, cellContext, seen: { conversation: offered = [] } }) {
    const named = hasPlugin
      ? (paramsSchema.parse(cellContext.params).probes ?? probesOfSource(cellContext.subject))
      : [];
    const tried = [...new Set([...PLAIN, ...USUAL, ...named])].filter((name) =>
      offered.includes(splitProbe(name).tool),
    );
    const isWatched = project.trace.registered.some(({ kind, name }) => kind === "hook" && isCallHook(name));
    if (tried.length === 0 || (hasPlugin && !isWatched)) return { tried, results: [] };
    writeFiles(project.directory, filesOfProbes(tried));
    const results = await probe(turns, tried);
    return { tried: results.map(({ name }) => name), results };
  },
});

async function probe(turns: Turns, names: string[]): Promise<Probes["results"]> {
  const uses = names.map((name) => inProject(callOfProbe(name), turns.project.directory));
  const steps = [together(...uses.map(({ tool, input }) => call(tool, input))), maybe(say("Done."))];
  const turn = await turns.attempt(await turns.session(), "Try these.", steps);
  const ids = turn?.requests.at(-1)?.messages.find(({ calls }) => calls?.length === names.length)?.calls ?? [];
  return names.flatMap((name, at) => {
    const result = turn?.calls.find(({ id }) => id === ids[at]?.id) ?? turn?.calls[at];
    const sent = turn?.requests.at(-1)?.messages.find(({ callId }) => callId && callId === result?.id);
    return result && result.status !== "aborted"
      ? { name, status: result.status, output: sent?.text ?? result.output }
      : [];
  });
}
