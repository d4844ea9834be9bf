import { z } from "zod";
import { onStatus } from "../errors.js";
import type { HostEvent, QuestionRequest } from "../types.js";
import type { Api } from "./api.js";

const request = z.object({
  id: z.string(),
  sessionID: z.string(),
  questions: z.array(
    z.object({
      question: z.string(),
      options: z.array(z.object({ label: z.string() })),
      multiple: z.boolean().default(false),
    }),
  ),
});

export function questionsIn(event: HostEvent, api: Api): QuestionRequest | undefined {
  if (event.type !== "question.asked") return undefined;
  const { id, sessionID, questions } = request.parse(event.data);
  return {
    session: sessionID,
    questions: questions.map(({ question, options, multiple }) => ({
      text: question,
      choices: options.map(({ label }) => label),
      multiple,
    })),
    async reply(answers) {
      if (answers) await api(`POST /question/${id}/reply`, z.unknown(), { body: { answers } });
      else await api(`POST /question/${id}/reject`, z.unknown()).catch(onStatus(404, null));
    },
  };
}
