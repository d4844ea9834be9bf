import type { History } from "../../record/actions.js";
import { KEY_VARIABLES } from "../../record/keys.js";
import { USER } from "../../record/user.js";
import { ACTIONS, chosen, offeredOnly } from "../explore/vocabulary.js";
import { hasHooks, reacts } from "../habits.js";
import { defineScenario } from "../scenario.js";
import { everyService } from "../settings.js";

/** The families that plugins tell apart by name. Of each, the last that the host's catalog lists is used. */
const FAMILIES = [
  /^anthropic\/claude-sonnet-[\d-]{1,4}$/,
  /^openai\/gpt-5(\.\d+)?$/,
  /^google\/gemini-[\d.]+-(pro|flash)$/,
  /^anthropic\/claude-opus-[\d-]{1,4}$/,
];

const { notes, plain, probe } = ACTIONS;

const FOR_ALL = { delegation: chosen(ACTIONS.delegate) };

const FOR_HOOKS = {
  "Anthropic's cache": { session: { model: USER.anthropicModel }, actions: [notes, plain] },
  "the user's own choices": chosen(probe, ACTIONS.otherModel, ACTIONS.otherAgent, plain),
  // Hosts keep the latest turns as they are. A long one in between pushes the first into the summary.
  compaction: { actions: [notes, ACTIONS.long, plain, { kind: "compaction" }, { ...plain, atOnce: true }, plain] },
  "a provider's error": chosen(ACTIONS.refused, plain),
  "Stop during a command": chosen(ACTIONS.stopCommand, probe),
  "an empty answer": chosen(ACTIONS.empty, ACTIONS.sameAgain),
} satisfies Record<string, History>;

const FOR_LISTENERS = {
  "a retry": chosen(plain, ACTIONS.retried),
  "a question": chosen(ACTIONS.ask),
  "Stop during the answer": chosen(plain, ACTIONS.stopAnswer, ACTIONS.queued),
  "Stop during a subagent": chosen(ACTIONS.stopSubagent, ACTIONS.failingSubagent),
  "Stop during a permission prompt": chosen(ACTIONS.stopAsked, ACTIONS.decline, probe),
  "calls that fail": chosen(ACTIONS.failingCalls, probe),
  "a resumed subagent": chosen(ACTIONS.delegate, ACTIONS.resume, { kind: "delete" }),
} satisfies Record<string, History>;

const FOR_TO_DOS = {
  "an open to-do": chosen(ACTIONS.plan, ACTIONS.stopAnswer, ACTIONS.finish),
  // With the default agent, since a plugin that brings its own may watch no other.
  "Stop with an open to-do": { actions: [ACTIONS.planAndStop] },
  "a question with an open to-do": chosen(ACTIONS.planAndAsk, { kind: "compaction" }, ACTIONS.refused),
} satisfies Record<string, History>;

/** The fixed histories that call on nothing of the plugin's and write no file, as far as the plugin can notice them. */
export default defineScenario({
  name: "histories",
  when: "read",
  hasBaseline: true,
  setting: {
    // A key in a variable, unlike one in the host's store, runs no loader of the plugin's. That is for "sign-in".
    credentials: {},
    host: { env: KEY_VARIABLES },
    // Every other service is away, as on a train.
    services: everyService(() => Response.error()),
  },
  async play({ project, hasPlugin, playAll, seen: { conversation: offered = [] } }) {
    const { trace } = project;
    const [hooks, listens] = [!hasPlugin || hasHooks(trace), !hasPlugin || reacts(trace)];
    const listed = (await project.models().catch(() => [])).sort();
    const models = FAMILIES.slice(0, hooks ? 4 : 3).flatMap((family) => listed.findLast((it) => family.test(it)) ?? []);
    // A hook that runs only at start-up can still wrap a provider's `fetch`.
    const seesRequests = hooks || trace.registered.some(({ kind }) => kind !== "tool");
    if (seesRequests) models.push(USER.responsesModel);
    const all: Record<string, History> = {
      ...FOR_ALL,
      ...(seesRequests && FOR_HOOKS),
      ...(listens && FOR_LISTENERS),
      ...(listens && offered.includes("todowrite") && FOR_TO_DOS),
      ...Object.fromEntries(
        models.map((model) => [
          model,
          { session: { model }, actions: seesRequests ? [plain, ACTIONS.thought] : [plain] },
        ]),
      ),
    };
    const playable = Object.entries(all).map(([name, { session, actions }]) => [
      name,
      { session, actions: actions.map((action) => offeredOnly(action, offered)) },
    ]);
    await playAll(Object.fromEntries(playable));
    return { hasHooks: hooks };
  },
});
