import { DEADLINE_MS } from "../../../hosts/connection.js";
import { caseBody, caseText, WORKING_USE } from "../case-text.js";
import { describeError } from "../crashes.js";
import { defineCheck, type Finding } from "../define.js";
import tools, { hasCrashed, smallestFailure, type ToolCall, type ToolRun } from "../scenarios/tools.js";
import { quote } from "../words.js";

export default defineCheck({
  name: "tools answer",
  order: 42,
  why: "The model is offered a tool that does not work, and users pay for each try.",
  expected: "each tool to return a result, or an error in its own words, for any input that its schema allows",
  remedy: "Handle that input, or make the schema refuse it. OpenCode 1.x does not fill in a schema's defaults.",
  scenarios: [tools],
  judge({ plugin, fixtures }) {
    const runs = plugin.of(tools);
    if (runs.length === 0) fixtures.notApplicable("The plugin registers no tool.");
    for (const { name, agent, calls } of runs) {
      const { input } = calls.find(({ traced, result }) => traced && result?.status === "completed") ?? {};
      if (input) fixtures.figure(WORKING_USE, JSON.stringify({ kind: "tool", name, input, agent }));
    }
    return judgeToolRuns(runs);
  },
});

/** One finding for each tool that fails, with its smallest failing input. The first has a case that repeats it. */
export function judgeToolRuns(runs: ToolRun[]): Finding[] {
  const failures = runs.flatMap((run) => {
    const failure = failureOf(run);
    return failure ? { run, ...failure } : [];
  });
  return failures.map(({ run: { name, agent }, call: { input }, how, remedy }, at) => ({
    observed: `the tool ${quote(name)}, given ${JSON.stringify(input)}, ${how}`,
    remedy,
    example:
      at === 0 ? caseText(`the tool ${name} answers`, caseBody({ kind: "tool", name, input, agent })) : undefined,
  }));
}

function failureOf({ calls, end }: ToolRun): { call: ToolCall; how: string; remedy?: string } | undefined {
  const last = calls.at(-1);
  if (last && end === "crash")
    return { call: last, how: "ended the host", remedy: "Never end the process: it is the user's OpenCode." };
  if (last && end === "hang")
    return {
      call: last,
      how: `had not returned after ${DEADLINE_MS / 1000} s`,
      remedy: "Give whatever the tool waits for a time limit.",
    };
  const crashed = smallestFailure(calls.filter(hasCrashed));
  if (crashed?.traced?.error) return { call: crashed, how: `crashed with ${describeError(crashed.traced.error)}` };
  const refused = smallestFailure(calls.filter(isResultRefused));
  if (!refused) return undefined;
  const how = `returned ${refused.traced?.returned}, which the host cannot take: ${quote(refused.result?.output ?? "", 300)}`;
  return {
    call: refused,
    how,
    remedy: "Return a string or { output } on 1.x, and { content } or the declared output on 2.x.",
  };
}

// The failure of an Effect comes after the function that built it has returned.
const isResultRefused = ({ traced, result, hookThrew }: ToolCall): boolean =>
  result?.status === "error" && !hookThrew && traced?.returned !== undefined && traced.returned !== "an Effect";
