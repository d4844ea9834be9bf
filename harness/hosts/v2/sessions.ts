import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { TURN_DEADLINE_MS } from "../connection.js";
import { HarnessError, HostError, onStatus } from "../errors.js";
import type { HostEvent, Input, SessionInfo, SessionOptions, Sessions, StoredMessage, TurnEnd } from "../types.js";
import { splitModel } from "../uptake.js";
import type { Api } from "./api.js";
import { formatRules } from "./config.js";
import { endOf, message, type Prompted, readMessage } from "./transcript.js";

const session = z.object({
  id: z.string(),
  projectID: z.string(),
  location: z.object({ directory: z.string() }),
  title: z.string().optional(),
  parentID: z.string().optional(),
  agent: z.string().optional(),
  model: z.object({ providerID: z.string(), id: z.string() }).optional(),
  revert: z.object({ messageID: z.string() }).optional(),
});

const whole = z.looseObject({ info: z.looseObject({}), messages: z.array(z.looseObject({})) });

export interface V2Sessions extends Sessions {
  /** A session of assay's own, for calls that need one and leave no trace in it. */
  spare(deadlineMs?: number): Promise<string>;
  /** Acts, and returns when the turn that this starts has ended. */
  execute(id: string, act: () => Promise<unknown>): Promise<TurnEnd>;
  stopAll(): Promise<void>;
  projectId(): string;
}

export function sessionsOf(api: Api, prompts: Map<string, Prompted>): V2Sessions {
  let spare: Promise<string> | undefined;
  let projectId = "";

  async function create({ agent, model, title, permissions }: SessionOptions, deadlineMs?: number): Promise<string> {
    const location = { directory: api.directory };
    const body = { title, agent, model: model && formatModel(model), permissions: formatRules(permissions), location };
    const created = await api.get("POST /api/session", session, { body, deadlineMs });
    if (created.location.directory !== api.directory) {
      throw new HarnessError(`The host opened the session in ${created.location.directory}, not in the project.`);
    }
    projectId = created.projectID;
    return created.id;
  }

  // The `wait` route does not say whether the turn failed, and answers before the last event. The event tells both.
  async function execute(id: string, act: () => Promise<unknown>): Promise<TurnEnd> {
    const matches = ({ type, data }: HostEvent): boolean =>
      data.sessionID === id && /^session\.execution\.(succeeded|failed|interrupted)$/.test(type);
    return endOf(await api.host.connection.until("end the turn", { matches, deadlineMs: TURN_DEADLINE_MS }, act));
  }

  // A plugin's command need not start a turn at all.
  async function command(id: string, body: unknown, onAccepted: () => void): Promise<TurnEnd> {
    const [before, earlier] = await Promise.all([exported(id), children(id)]);
    const noTurn = new Error();
    const act = async (): Promise<void> => {
      await api.send(`POST /api/session/${id}/command`, { body });
      onAccepted();
      await wait(id);
      // A turn that fails before its prompt is stored leaves only an `idle`.
      const stored = (await exported(id)).slice(before.length);
      if (stored.some(({ type }) => ["user", "assistant", "compaction", "idle"].includes(type))) return;
      const started = (await children(id)).filter((child) => !earlier.some((each) => each.id === child.id));
      if (!(await Promise.all(started.map(reportsBack))).includes(true)) throw noTurn;
    };
    return execute(id, act).catch((error): TurnEnd => {
      if (error === noTurn) return { outcome: "completed" };
      if (error instanceof HostError && error.kind === "refused") return { outcome: "failed", error: error.message };
      throw error;
    });
  }

  // A subagent's command runs in a background child, whose report then starts the parent's turn.
  async function reportsBack({ id }: SessionInfo): Promise<boolean> {
    await wait(id);
    return (await messages(id)).some(({ text }) => text.startsWith("You are a subagent spawned by another session."));
  }

  async function children(id: string): Promise<SessionInfo[]> {
    return (await api.get(`GET /api/session?parentID=${id}&order=asc`, z.array(session))).map(describe);
  }

  // An undo only marks a message. It and the later ones are deleted with the next input.
  async function exported(id: string): Promise<z.infer<typeof message>[]> {
    const route = `GET /api/experimental/session/${id}/export`;
    const { info, messages } = await api.get(route, z.object({ info: session, messages: z.array(message) }));
    const mark = messages.findIndex((each) => each.id === info.revert?.messageID);
    return mark === -1 ? messages : messages.slice(0, mark);
  }

  async function messages(id: string): Promise<StoredMessage[]> {
    const promptOf = (call: string) => prompts.get(call) ?? prompts.get(id) ?? "never";
    return (await exported(id)).flatMap((each) => readMessage(each, promptOf) ?? []);
  }

  async function running(): Promise<string[]> {
    const active = Object.keys(await api.get("GET /api/session/active", z.record(z.string(), z.unknown())));
    const found = await Promise.all(
      active.map((id) => api.get(`GET /api/session/${id}`, session).catch(onStatus(404, null))),
    );
    return found.flatMap((each) => (each?.location.directory === api.directory ? each.id : []));
  }

  const wait = (id: string): Promise<unknown> =>
    api.send(`POST /api/experimental/session/${id}/wait`, { deadlineMs: TURN_DEADLINE_MS });
  const stop = async (id: string): Promise<void> => void (await api.send(`POST /api/session/${id}/interrupt`));

  return {
    create,
    execute,
    messages,
    running,
    stop,
    spare: (deadlineMs) => (spare ??= create({ title: "assay" }, deadlineMs)),
    projectId: () => projectId,
    async stopAll() {
      // A session may be deleted while it is still listed as running.
      for (const id of await running()) {
        await stop(id)
          .then(() => api.send(`POST /api/experimental/session/${id}/wait`))
          .catch(onStatus(404, null));
      }
    },
    send(id, input: Input, onAccepted) {
      const { delivery } = input;
      const files = input.files?.map((path) => ({ uri: pathToFileURL(path).href, name: basename(path) }));
      if ("command" in input)
        return command(id, { name: input.command, text: input.args, files, delivery }, onAccepted);
      const body = { text: input.text, files, delivery };
      return execute(id, () => api.send(`POST /api/session/${id}/prompt`, { body }).then(onAccepted));
    },
    follow(id, act, onAccepted) {
      const { events } = api.host.connection;
      const watch = ({ type, data }: HostEvent): void => {
        if (data.sessionID === id && /^session\.(inbox\.enqueued|execution\.started)$/.test(type)) onAccepted();
      };
      events.on("event", watch);
      return execute(id, act).finally(() => events.off("event", watch));
    },
    // The execution succeeds after a failed compaction too.
    async compact(id) {
      const end = await execute(id, () => api.send(`POST /api/session/${id}/compact`, { body: {} }));
      const error = (await messages(id)).findLast(({ role }) => role === "compaction")?.error;
      return error && end.outcome === "completed" ? { outcome: "failed", error } : end;
    },
    async undo(id) {
      const last = (await exported(id)).findLast(({ type, text }) => type === "user" && text?.trim());
      if (!last) return false;
      await stop(id);
      await wait(id);
      await api.send(`POST /api/session/${id}/revert/stage`, { body: { messageID: last.id } });
      return true;
    },
    async redo(id) {
      const { revert } = await api.get(`GET /api/session/${id}`, session);
      if (revert) await api.send(`DELETE /api/session/${id}/revert`);
      return revert !== undefined;
    },
    export: (id) => api.get(`GET /api/experimental/session/${id}/export`, whole),
    info: async (id) => describe(await api.get(`GET /api/session/${id}`, session)),
    children,
    fork: async (id) => (await api.get(`POST /api/session/${id}/fork`, session, { body: {} })).id,
    delete: async (id) => void (await api.send(`DELETE /api/session/${id}`)),
    async select(id, { agent, model }) {
      if (agent) await api.send(`POST /api/session/${id}/agent`, { body: { agent } });
      if (model) await api.send(`POST /api/session/${id}/model`, { body: { model: formatModel(model) } });
    },
  };
}

function formatModel(model: string): { providerID: string; id: string } {
  const [providerID, id] = splitModel(model);
  return { providerID, id };
}

function describe({ id, title, parentID, agent, model }: z.infer<typeof session>): SessionInfo {
  return { id, title, parent: parentID, agent, model: model && `${model.providerID}/${model.id}` };
}
