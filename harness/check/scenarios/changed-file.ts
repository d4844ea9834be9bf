import { ACTIONS, chosen, offeredOnly } from "../explore/vocabulary.js";
import { reacts } from "../habits.js";
import { defineScenario } from "../scenario.js";

/**
 * Many plugins remind the model of something once it has changed a file. Nothing else is played meanwhile, since one that
 * does not tell sessions apart would remind another.
 */
export default defineScenario({
  name: "a changed file",
  when: "first change",
  hasBaseline: true,
  async play({ project, playAll, hasPlugin, seen: { conversation: offered = [] } }) {
    const actions = [ACTIONS.write, ACTIONS.writeAndStop].map((each) => offeredOnly(each, offered));
    if (!hasPlugin || reacts(project.trace)) await playAll({ "a changed file": chosen(...actions) });
    return null;
  },
});
