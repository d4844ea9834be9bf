import { z } from "zod";
import { onStatus } from "../errors.js";
import type { PermissionRequest, Permissions } from "../types.js";
import type { Api } from "./api.js";
import type { Prompted } from "./transcript.js";

const request = z
  .object({
    id: z.string(),
    sessionID: z.string(),
    action: z.string(),
    resources: z.array(z.string()),
    save: z.array(z.string()).default([]),
    source: z.object({ id: z.string().optional() }).optional(),
  })
  .transform(
    ({ id, sessionID, action, resources, save, source }): PermissionRequest => ({
      id,
      session: sessionID,
      call: source?.id,
      tool: action,
      resources,
      save,
    }),
  );

const grant = z.object({ id: z.string(), action: z.string(), resource: z.string() });

/** `prompts` gets each call that was asked about, or its session where the request names none. */
export function permissionsOf(api: Api, prompts: Map<string, Prompted>, projectId: () => string): Permissions {
  return {
    askedIn(event) {
      const asked = event.type === "permission.asked" ? request.parse(event.data) : undefined;
      if (asked && !prompts.has(asked.call ?? asked.session)) prompts.set(asked.call ?? asked.session, "perhaps");
      return asked;
    },
    pending: () => api.get(`GET /api/permission/request?${api.location}`, z.array(request)),
    answer({ id, session, call }, decision, message) {
      if (decision === "reject" && call) prompts.set(call, "declined");
      const route = `POST /api/session/${session}/permission/${id}/reply`;
      return api.send(route, { body: { decision, message } }).then(() => true, onStatus(404, false));
    },
    noteDeclined: ({ call }) => void (call && prompts.set(call, "declined")),
    async grants() {
      const saved = await api.get(`GET /api/permission/saved?projectID=${projectId()}`, z.array(grant));
      return saved.map(({ id, action, resource }) => ({ id, tool: action, pattern: resource }));
    },
    revoke: async ({ id }) => void (await api.send(`DELETE /api/permission/saved/${id}`)),
  };
}
