import { z } from "zod";
import { onStatus } from "../errors.js";
import type { PermissionRequest, Permissions } from "../types.js";
import type { Api } from "./api.js";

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

/** `declined` collects the calls that the user turned down. */
export function permissionsOf(api: Api, declined: Set<string>, projectId: () => string): Permissions {
  return {
    askedIn: (event) => (event.type === "permission.asked" ? request.parse(event.data) : undefined),
    pending: () => api.get(`GET /api/permission/request?${api.location}`, z.array(request)),
    answer({ id, session, call }, decision, message) {
      if (decision === "reject" && call) declined.add(call);
      const route = `POST /api/session/${session}/permission/${id}/reply`;
      return api.send(route, { body: { decision, message } }).then(() => true, onStatus(404, false));
    },
    noteDeclined: ({ call }) => void (call && declined.add(call)),
    async grants() {
      const saved = await api.get(`GET /api/permission/saved?projectID=${projectId()}`, z.array(grant));
      return saved.map(({ id, action, resource }) => ({ id, tool: action, pattern: resource }));
    },
    revoke: async ({ id }) => void (await api.send(`DELETE /api/permission/saved/${id}`)),
  };
}
