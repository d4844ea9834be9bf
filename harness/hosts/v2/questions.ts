import { z } from "zod";
import { onStatus } from "../errors.js";
import type { HostEvent, QuestionRequest } from "../types.js";
import type { Api } from "./api.js";

// The `question` tool asks through a form.
const form = z.object({
  id: z.string(),
  sessionID: z.string(),
  fields: z.array(
    z.object({
      key: z.string(),
      type: z.string(),
      title: z.string().optional(),
      description: z.string().optional(),
      options: z.array(z.object({ value: z.string() })).default([]),
    }),
  ),
});

export function questionsIn(event: HostEvent, api: Api): QuestionRequest | undefined {
  if (event.type !== "form.created") return undefined;
  const { id, sessionID, fields } = form.parse(event.data.form);
  const path = `/api/session/${sessionID}/form/${id}`;
  return {
    session: sessionID,
    questions: fields.map(({ key, type, title, description, options }) => ({
      text: description ?? title ?? key,
      choices: options.map(({ value }) => value),
      multiple: type === "multiselect",
    })),
    async reply(replies) {
      if (!replies) return void (await api.send(`DELETE ${path}`).catch(onStatus(404, null)));
      const values = fields.map(({ key, type }, at) => [key, type === "multiselect" ? replies[at] : replies[at]?.[0]]);
      await api.send(`POST ${path}/reply`, { body: { answer: Object.fromEntries(values) } });
    },
  };
}
