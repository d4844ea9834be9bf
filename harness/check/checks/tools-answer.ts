import { DEADLINE_MS } from "../../hosts/connection.js";
import { caseBody, caseText, NO_CRASH } from "../../record/case-text.js";
import { defineCheck, type Finding } from "../../record/check.js";
import { deedsOf, describeError, findToolCrash, smallestInput } from "../../record/crashes.js";
import { notApplicable, seenIn } from "../../record/recording.js";
import type { ToolCall, ToolRun } from "../../record/seen.js";
import { quote } from "../../record/words.js";

export default defineCheck({
  name: "tools answer",
  order: 42,
  why: "The model is offered a tool that does not work, and users pay for each try.",
  expected: "each tool to return a result, or an error in its own words, for any input that its schema allows",
  remedy: "Handle that input, or make the schema refuse it. OpenCode 1.x does not fill in a schema's defaults.",
  needs: ["tools"],
  shows: ["tools"],
  judge({ plugin }) {
    const runs = seenIn(plugin, "tools");
    if (runs.length === 0) notApplicable("The plugin registers no tool.");
    return judgeToolRuns(runs);
  },
  judgeHistory: ({ actions }) =>
    actions.flatMap(({ errors, session, info }, at) =>
      errors.flatMap((call) => {
        const error = info && call.kind === "tool" && findToolCrash(call);
        if (!error) return [];
        const observed = `the tool ${quote(call.name)} crashed with ${describeError(error)}`;
        return { at, observed, isCertain: true, sessions: [session], assertion: NO_CRASH };
      }),
    ),
});

/** One finding for each tool that fails, with its smallest failing input. The first has a case that repeats it. */
export function judgeToolRuns(runs: ToolRun[]): Finding[] {
  const failures = runs.flatMap((run) => {
    const failure = failureOf(run);
    return failure ? { run, ...failure } : [];
  });
  return failures.map(({ run: { name, agent, end }, call: { input }, how, remedy, mayBeMeant, isCrash }, at) => ({
    observed: `the tool ${quote(name)}, given ${JSON.stringify(input)}, ${how}`,
    remedy,
    mayBeMeant,
    timed: end === "hang" && !mayBeMeant,
    example:
      at === 0
        ? caseText(
            `the tool ${name} does not crash`,
            caseBody({ kind: "tool", name, input, agent, mayRefuse: isCrash }),
          )
        : undefined,
  }));
}

interface Failure extends Pick<Finding, "remedy" | "mayBeMeant"> {
  call: ToolCall;
  how: string;
  isCrash?: boolean;
}

function failureOf({ calls, end }: ToolRun): Failure | undefined {
  const last = calls.at(-1);
  if (last && end === "crash")
    return {
      call: last,
      how: "ended the host",
      remedy: "Do not call `process.exit`: the plugin runs inside the user's OpenCode.",
    };
  if (last && end === "hang") {
    // A program may take its time, or wait for the network that the sandbox lacks.
    const program = last.traced && deedsOf(last.traced, "started").at(-1);
    return {
      call: last,
      how: `had not returned after ${DEADLINE_MS / 1000} s${program ? `, and had started ${quote(program)}` : ""}`,
      remedy: "Give whatever the tool waits for a time limit.",
      mayBeMeant: program ? true : undefined,
    };
  }
  const crashed = smallestInput(calls.filter(({ traced }) => findToolCrash(traced)));
  const error = findToolCrash(crashed?.traced);
  if (crashed && error) {
    const where = error === crashed.traced?.error ? "" : " inside its own `try`";
    return { call: crashed, how: `crashed${where} with ${describeError(error)}`, isCrash: true };
  }
  const refused = smallestInput(calls.filter(isResultRefused));
  if (!refused) return undefined;
  const how = `returned ${refused.traced?.returned}, which the host cannot take: ${quote(refused.result?.output ?? "", 300)}`;
  return {
    call: refused,
    how,
    remedy: "Return a string or { output } on 1.x, and { content } or the declared output on 2.x.",
  };
}

const isResultRefused = ({ traced, result, hookThrew }: ToolCall): boolean =>
  result?.status === "error" && !hookThrew && traced?.returned !== undefined && traced.returned !== "an Effect";
