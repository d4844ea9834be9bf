import { z } from "zod";
import { HarnessError, onStatus } from "../errors.js";
import { fromV1Name } from "../tool-names.js";
import type { PermissionRequest, Permissions } from "../types.js";
import type { Api } from "./api.js";

const request = z
  .object({
    id: z.string(),
    sessionID: z.string(),
    permission: z.string(),
    patterns: z.array(z.string()),
    always: z.array(z.string()),
    tool: z.object({ callID: z.string() }).nullish(),
  })
  .transform(
    (asked): PermissionRequest => ({
      id: asked.id,
      session: asked.sessionID,
      call: asked.tool?.callID,
      tool: fromV1Name(asked.permission),
      resources: asked.patterns,
      save: asked.always,
    }),
  );

const noGrants = (): Promise<never> =>
  Promise.reject(new HarnessError('OpenCode 1.x cannot list its grants. Give the case `needs: ["saved-grants"]`.'));

/** `declined` collects the calls that the user turned down. */
export function permissionsOf(api: Api, declined: Set<string>): Permissions {
  return {
    askedIn: (event) => (event.type === "permission.asked" ? request.parse(event.data) : undefined),
    pending: () => api("GET /permission", z.array(request)),
    answer({ id, call }, reply, message) {
      if (reply === "reject" && call) declined.add(call);
      return api(`POST /permission/${id}/reply`, z.boolean(), { body: { reply, message } }).catch(onStatus(404, false));
    },
    noteDeclined: ({ call }) => void (call && declined.add(call)),
    grants: noGrants,
    revoke: noGrants,
  };
}
