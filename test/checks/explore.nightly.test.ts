import { expect, test } from "vitest";
import { assayJson, folderWith, HOSTS } from "../support/assay.js";

const SLEEPER = `export default {
  id: "sleeper",
  async setup(ctx) {
    await ctx.session.hook("context", ({ messages, model }) => {
      if (/^cl/.test(model.id) && JSON.stringify(messages).includes("open sesame")) messages.door.open();
    });
  },
};`;

// A search plays at least one round, however slow the machine is. After a change of the actions, the seed may have to
// be another whose first round gives that word to that model.
test("exploring finds a crash that takes one model and a word of the plugin's source, and tells it in one action", async () => {
  const folder = folderWith({ "sleeper.js": SLEEPER });
  const host = HOSTS.find((each) => each.startsWith("2."));

  const { findings } = await assayJson(folder, [
    "check",
    "sleeper.js",
    "--host",
    host,
    "--explore",
    "1",
    "--seed",
    "3",
  ]);

  expect(findings.filter(({ check }) => check === "hooks hold")).toMatchObject([
    { level: "failure", message: expect.stringContaining("sleeper.js:5"), history: ["prompt"] },
  ]);
});
