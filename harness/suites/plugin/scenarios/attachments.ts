import { fault, maybe, say } from "../../../../providers/steps.js";
import type { ModelRequest } from "../../../index.js";
import { defineScenario } from "../scenario.js";
import { FOLLOW_UPS } from "../turns.js";
import { NOTES, USER } from "../user.js";

const PROMPT = "What do these show?";

/** A prompt with an image and a file meets a provider's error. Gives what each request for it still had. */
export default defineScenario({
  name: "attachments and a provider's error",
  async play({ project, turns }) {
    const scripts = [[fault.badRequest()], [fault.rateLimit(), maybe(say("A dot and a note."))]];
    const sessions = await Promise.all(
      scripts.map(async (steps) => {
        const session = await turns.session({ allowance: FOLLOW_UPS });
        await turns.attempt(session, PROMPT, steps, { files: [USER.image, USER.file] });
        return session.id;
      }),
    );
    await turns.rest();
    return sessions.map((id) =>
      project.requests.filter(({ session, purpose }) => session === id && purpose === "turn").map(contentOf),
    );
  },
});

const contentOf = ({ index, raw, text }: ModelRequest) => ({
  index,
  has: { image: /data:image\/|"image\/\w+"/.test(raw.toString()), file: text.includes(NOTES) },
});
