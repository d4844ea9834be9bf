import { isCallHook, isListener } from "../../hosts/hooks.js";
import { type Action, hasFault, hasStop, invokesPlugin, isPlain, isTurn, stepsIn } from "../../record/actions.js";
import { literal } from "../../record/case-text.js";
import { defineCheck, type Finding, type HistoryFinding, type Sides } from "../../record/check.js";
import { deedsOf, describeError } from "../../record/crashes.js";
import { CONVERSATION, type PlayedAction, playedIn, type Recording, textOf } from "../../record/recording.js";
import { FIRST_PROMPT, NOTES } from "../../record/user.js";
import { causeOf, quote } from "../../record/words.js";

const KEEP_PARTS = "When you rewrite a prompt or send it again, pass on all its parts, and not only the text.";
const CATCH = "Catch the errors of every hook, and give anything that a hook awaits a time limit.";

/** It also fails for any scenario in which the host refuses or does not answer, and that names no other check. */
export default defineCheck({
  name: "keeps the turn",
  order: 40,
  why: "The user's prompt gets no answer, loses a part, or runs with an agent or a model that the user did not choose.",
  expected: "a turn to run to its end, with the agent, model, title and attachments that the user gave it",
  remedy:
    "When you add a message, pass the session's own agent and model with it, and mark it `synthetic`. Leave the session's title alone. To instruct the model, it is simpler to add to the system text.",
  mayBeDeliberate: true,
  needs: ["conversation"],
  shows: [CONVERSATION, "the user's own choices", "a provider's error"],
  judge: (sides) => [...judgeCrash(sides.plugin), ...judgeTitle(sides)],
  judgeHistory({ name, actions, failure }) {
    const findings = actions.flatMap((played, at) => {
      const soFar = actions.slice(0, at + 1).map(({ action }) => action);
      const found = [...judgeEnd(played), ...judgeAttachments(played), ...judgeChoices(played, soFar)];
      // The plugin's own tools, commands and words may be there to change the agent, or to end a turn.
      const isInvoked = soFar.some(invokesPlugin);
      return found.map((each) => ({
        ...each,
        at,
        sessions: [played.session],
        mayBeMeant: each.mayBeMeant ?? isInvoked,
      }));
    });
    if (!failure) return findings;
    const observed = `in the scenario "${name}", ${failure.message}`;
    const assertion = [
      "// The action above throws while the fault is there.",
      "expect(await session.info()).toBeDefined();",
    ];
    return [
      ...findings,
      { observed, key: "refused", remedy: CATCH, timed: failure.timed, at: actions.length, assertion },
    ];
  },
});

type Found = Omit<HistoryFinding, "at">;

function judgeEnd(played: PlayedAction): Found[] {
  const { action, outcome, requests, calls, errors, info } = played;
  if (action.kind !== "prompt" || action.invokes || !info || hasFault(action) || hasStop(action)) return [];
  // A plugin may refuse a subagent, or offer a tool of its own for that. The subagent's steps then go unused.
  const isRefused =
    calls.some(({ status }) => status !== "completed") &&
    errors.every(({ name }) => isCallHook(name) || isListener(name));
  const steps = (isRefused ? action.steps : stepsIn(action)).length;
  const isWhole = outcome === "completed" && requests.length >= steps;
  // A guard may end a turn in which the model does more than read, and "hooks hold" reports a crash there.
  if (isPlain(action) ? isWhole : outcome !== "failed" || errors.length > 0) return [];
  const { kind, name, error } = errors.find((call) => !isListener(call.name)) ?? {};
  const thrown = error ? `; the ${kind} "${name}" threw ${describeError(error)}` : "";
  const how = outcome === "completed" ? "ended" : outcome;
  return [
    {
      observed: `the turn ${how} after ${requests.length} of its ${steps} steps${causeOf(played)}${thrown}`,
      key: "end",
      remedy: CATCH,
      assertion: ['expect(turn.outcome).toBe("completed");', "expect(turn.requests).not.toHaveLength(0);"],
    },
  ];
}

function judgeAttachments({ action, requests, followUps }: PlayedAction): Found[] {
  if (action.kind !== "prompt" || !action.files || action.attached) return [];
  return [...requests, ...followUps].flatMap((request, at) => {
    const has = {
      image: /data:image\/|"image\/\w+"/.test(JSON.stringify(request.body)),
      file: textOf(request).includes(NOTES),
    };
    const lost = Object.entries(has).flatMap(([kind, isThere]) => (isThere ? [] : kind));
    const when = at === 0 ? "the first request for a prompt" : "the retry after a provider's error";
    const assertion = ['expect(String(project.requests.at(-1).raw)).toContain("image/png");'];
    const observed = `${when} has lost the attached ${lost.join(" and ")}`;
    return lost.length > 0 ? { observed, remedy: KEEP_PARTS, assertion } : [];
  });
}

function judgeChoices(
  { action, session, chosen, requests, followUps, agents, info, asked }: PlayedAction,
  soFar: Action[],
): Found[] {
  if (!info || (!isTurn(action) && followUps.length === 0)) return [];
  const own = [...requests, ...followUps].filter((each) => each.session === session && each.purpose === "turn");
  const model = chosen.model?.slice(chosen.model.indexOf("/") + 1);
  const facts: [string, string | undefined, (string | undefined)[], string][] = [
    [
      "the agent of the turn",
      chosen.agent,
      agents.filter((agent) => agent !== "compaction"),
      "(await session.messages()).at(-1).agent",
    ],
    [
      "the model of the turn",
      model,
      own.map((each) => each.model),
      'project.requests.findLast(({ purpose }) => purpose === "turn").model',
    ],
    ["the session's agent", chosen.agent, [info.agent], "(await session.info()).agent"],
    ["the session's model", chosen.model, [info.model], "(await session.info()).model"],
    ["the title that the user gave", chosen.title ?? undefined, [info.title], "(await session.info()).title"],
  ];
  // A prompt that names no agent falls to the default one, which nobody has chosen.
  const prompts = asked.filter(({ kind, target }) => kind === "asked" && /^session\.prompt/.test(target));
  const namesNoAgent = prompts.length > 0 && prompts.every(({ detail = "" }) => /^(?!.*"agent":).*\]$/s.test(detail));
  return facts.flatMap(([fact, wanted, values, code]) => {
    const value = values.find((each) => each !== undefined && each !== wanted);
    if (wanted === undefined || value === undefined) return [];
    // A plugin may fall back on another model when a provider fails.
    const mayFallBack = fact.includes("model") && soFar.some(hasFault);
    const isUnchosen = fact.includes("agent") && value === "build" && namesNoAgent;
    // A command may name an agent and a model of its own.
    if (action.kind === "command" && action.invokes && !isUnchosen) return [];
    return {
      observed: `${fact} was ${quote(value)}, not ${quote(wanted)}`,
      mayBeMeant: isUnchosen ? false : mayFallBack || undefined,
      isCertain: true,
      assertion: [`expect(${code}).toBe(${literal(wanted)});`],
    };
  });
}

// A host that ends during a tool is for "tools answer" to report.
function judgeCrash({ main: { crash, trace } }: Recording): Finding[] {
  const running = trace.calls.filter(({ ms }) => ms === undefined);
  if (!crash || running.some(({ kind }) => kind === "tool")) return [];
  const during = running[0] ? ` during the hook ${quote(running.at(-1)?.name ?? "")}` : "";
  const remedy = "Do not call `process.exit`: the plugin runs inside the user's OpenCode.";
  return [{ observed: `the host ended${during}: ${quote(crash, 600)}`, remedy }];
}

function judgeTitle({ plugin, baseline }: Sides): Finding[] {
  const [turn, usual] = [plugin, baseline].map((side) => playedIn(side, CONVERSATION)?.actions[0]);
  if (!turn?.info || !usual?.info || turn.outcome !== "completed") return [];
  const sessions = [turn.session];
  if (turn.titleRequest && !textOf(turn.titleRequest).includes(FIRST_PROMPT))
    return [{ observed: "the title of a new session is made from other text than the user's prompt", sessions }];
  if (turn.info.title === usual.info.title) return [];
  const observed = `the title of a new session was ${quote(turn.info.title ?? "")}, not ${quote(usual.info.title ?? "")}`;
  // A plugin may name sessions. One that only keeps the host from doing so cannot mean that.
  const isNamed = plugin.main.trace.calls.some((call) => deedsOf(call, "asked").some((it) => /update|rename/.test(it)));
  return [
    { observed, sessions, mayBeMeant: isNamed || plugin.main.trace.registered.some(({ name }) => /title/.test(name)) },
  ];
}
