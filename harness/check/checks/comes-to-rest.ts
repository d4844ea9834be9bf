import { count } from "../../gate/words.js";
import type { Deed } from "../../hosts/tracing/types.js";
import { type Action, invokesPlugin, isPlain, stepsIn } from "../../record/actions.js";
import { defineCheck, type HistoryFinding } from "../../record/check.js";
import { CONVERSATION, playedIn, scenarioOf } from "../../record/recording.js";

const END_RETRIES =
  "The host retries by itself. Before you send a turn again, stop the session, which ends those retries.";

export default defineCheck({
  name: "comes to rest",
  order: 50,
  why: "Users pay for requests that they did not ask for and cannot stop.",
  expected: "no request after Stop, and an end to those that the plugin sends by itself",
  remedy:
    "Do not prompt a session because it went idle. If continuing is the plugin's purpose, limit how often it does so, and send nothing between Stop and the user's next prompt.",
  mayBeDeliberate: true,
  needs: ["histories"],
  shows: [CONVERSATION, "Stop during a command"],
  judge({ plugin }) {
    const asked = plugin.main.trace.calls.flatMap(({ deeds }) => deeds);
    const loops = plugin.main.loops.map((requests) => {
      const session = requests[0]?.session;
      const scenario = scenarioOf(plugin, session);
      // A tool or a command may be there to keep a session going until its work is done.
      const isInvoked = playedIn(plugin, scenario ?? "")?.history.actions.some(invokesPlugin);
      const where = scenario ? `in the scenario "${scenario}"` : "in sessions of the plugin's own";
      return {
        observed: `requests that no user asked for do not end ${where}${promptOf(asked, session)}`,
        mayBeMeant: isInvoked || scenario === "tools" || scenario === "agents and commands",
        sessions: [session],
      };
    });
    return [loops.find(({ mayBeMeant }) => !mayBeMeant) ?? loops[0] ?? []].flat();
  },
  judgeHistory({ actions }) {
    return actions.flatMap(({ action, outcome, followUps, stopped, info, session, asked }, at) => {
      if (followUps.length === 0) return [];
      const soFar = actions.slice(0, at + 1).map((each) => each.action);
      const sent = `${count(followUps.length, "request")} that no user asked for`;
      const found = (when: string, mayBeMeant: boolean): HistoryFinding => ({
        ...{ at, mayBeMeant, isCertain: true, sessions: [session], key: when },
        observed: `${sent} came ${when}${promptOf(asked, followUps[0]?.session)}`,
        assertion: [
          'expect(project.requests.findLast(({ purpose }) => purpose === "turn")).toBe(turn.requests.at(-1));',
        ],
      });
      if (stopped) return isHostsOwn(action, followUps.length, asked) ? [] : found("after Stop", false);
      if (!info) return found("without end", soFar.some(invokesPlugin));
      // A plugin that follows up every turn, or one with work left open, has not acted on the error.
      const wasCalm = at > 0 && actions.slice(0, at).every((each) => isPlain(each.action) && !each.followUps[0]);
      const hasStopped = asked.some(({ target }) => /abort|interrupt/.test(target));
      if (wasCalm && !hasStopped && outcome === "completed" && isRetried(action))
        return { ...found("after the host's own retry had answered the prompt", false), remedy: END_RETRIES };
      const last = stepsIn(action).at(-1);
      if (last && "say" in last && last.say.endsWith("?")) return found("while a question waited for the user", true);
      return soFar.every(isPlain) ? found("after a plain answer", true) : [];
    });
  },
});

const startsRequest = ({ kind, target }: Deed): boolean =>
  kind === "asked" && /prompt|command|synthetic|summarize|compact/i.test(target);

/**
 * When Stop ends a subagent, a host may send one more request before it has stopped the parent too, as 1.x was seen to do.
 * A plugin that asked for no request is not blamed for that one.
 */
const isHostsOwn = (action: Action, requests: number, asked: Deed[]): boolean =>
  requests === 1 && stepsIn(action).some((step) => "subagent" in step) && !asked.some(startsRequest);

const isRetried = (action: Action): boolean =>
  stepsIn(action).some((step) => "fault" in step && step.fault === "rateLimit");

/** The text that the plugin handed to the host for a session. */
function promptOf(deeds: Deed[], session?: string | null): string {
  const ofSession = deeds.filter((deed) => startsRequest(deed) && deed.detail?.includes(session ?? ""));
  const { detail = "" } = ofSession.find((deed) => deed.detail?.includes('"text":')) ?? {};
  const [, text] = /"text":"((?:[^"\\]|\\.){1,160})/.exec(detail) ?? [];
  return text ? `, with the prompt "${text}"` : "";
}
