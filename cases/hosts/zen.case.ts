import { commentary, expect, say, test } from "opencode-assay";
import { connect, journeys } from "../zen/journeys.js";
import { GO, inOneDialect, ZEN } from "./support.js";

const options = { proves: ["HOST-13"], timeout: 300_000 };

for (const [name, model] of Object.entries({ Zen: ZEN, Go: GO })) {
  for (const [title, journey] of Object.entries(journeys)) {
    test(`${name}: ${title}`, options, async (fixtures) => {
      inOneDialect(fixtures);
      await journey(fixtures, { model, isLive: false });
    });
  }
}

test("Zen: commentary can be told from the final answer", options, async (fixtures) => {
  inOneDialect(fixtures);
  const { run } = await connect(fixtures, { model: ZEN, isLive: false });

  const { events, messages, text } = await run("hello", [commentary("I am looking.", say("Found."))]);

  const printed = events.filter(({ type }) => type === "text");
  expect([...printed.map(({ part }) => part?.text), text]).toEqual(["I am looking.", "Found.", "Found."]);
  expect(labelsIn(messages.at(-1)?.raw), "the stored texts keep their labels").toEqual(LABELS);
  expect(labelsIn(printed), "the printed texts keep their labels").toEqual(LABELS);
});

const LABELS = ["commentary", "final_answer"];
const labelsIn = (record: unknown) => JSON.stringify(record).match(/(?<="phase":")\w+/g);
