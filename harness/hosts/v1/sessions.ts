import { on } from "node:events";
import { basename, extname } from "node:path";
import { setTimeout as delay } from "node:timers/promises";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { TURN_DEADLINE_MS } from "../connection.js";
import type { DrivenHost } from "../driver.js";
import { HarnessError, HostError } from "../errors.js";
import { toV1Name } from "../tool-names.js";
import type { HostEvent, Input, SessionInfo, Sessions, TurnEnd } from "../types.js";
import { splitModel } from "../uptake.js";
import type { Api } from "./api.js";
import { endOf, type Message, message, readMessage } from "./transcript.js";

const session = z.object({
  id: z.string(),
  directory: z.string(),
  title: z.string().optional(),
  parentID: z.string().optional(),
  agent: z.string().optional(),
  model: z.object({ providerID: z.string(), id: z.string() }).optional(),
  revert: z.object({ messageID: z.string() }).optional(),
});

// The event for a stored part of a user's message. The model's parts have a `time`.
const storedInput = z.object({
  part: z.object({ sessionID: z.string(), type: z.enum(["text", "subtask"]), time: z.undefined().optional() }),
});

const sessionError = z.object({ sessionID: z.string(), error: z.object({ data: z.object({ message: z.string() }) }) });

/** How long the reason for a 500 may lag behind it. Some have none. */
const REASON_MS = 2000;

const MEDIA: Record<string, string> = {
  ".png": "image/png",
  ".jpg": "image/jpeg",
  ".jpeg": "image/jpeg",
  ".gif": "image/gif",
  ".webp": "image/webp",
  ".pdf": "application/pdf",
};

interface Choice {
  agent?: string;
  model?: string;
}

export function sessionsOf(host: DrivenHost, api: Api, directory: string, declined: Set<string>): Sessions {
  // 1.x takes the agent and the model with each prompt, where 2.x keeps them with the session.
  const choices = new Map<string, Choice>();
  const stopped = new Set<string>();

  // The answer to the synchronous route is the only reliable end of a turn.
  async function send(id: string, input: Input, onAccepted: () => void): Promise<TurnEnd> {
    const { agent, model } = choices.get(id) ?? {};
    const files = input.files?.map(formatFile) ?? [];
    const [route, body] =
      "text" in input
        ? [
            "message",
            { agent, model: model && formatModel(model), parts: [{ type: "text", text: input.text }, ...files] },
          ]
        : ["command", { agent, model, command: input.command, arguments: input.args, parts: files }];
    const { events } = host.connection;
    const isStored = (event: HostEvent): boolean => storedInput.safeParse(event.data).data?.part.sessionID === id;
    const watch = (event: HostEvent): void => void (isStored(event) && onAccepted());
    const reason = reasonFor(id);
    events.on("event", watch).on("event", reason.listen);
    stopped.delete(id);
    try {
      const last = await api(`POST /session/${id}/${route}`, message, { body, deadlineMs: TURN_DEADLINE_MS });
      return stopped.has(id) ? { outcome: "stopped" } : endOf(last, declined);
    } catch (error) {
      if (!(error instanceof HostError) || error.status !== 500) throw error;
      return { outcome: stopped.has(id) ? "stopped" : "failed", error: (await reason.found()) ?? error.message };
    } finally {
      events.off("event", watch).off("event", reason.listen);
    }
  }

  // When a UI sends the input, only events tell of its end. A failed turn is `idle` before its last message holds the error.
  async function follow(id: string, act: () => Promise<unknown>, onAccepted: () => void): Promise<TurnEnd> {
    const { connection } = host;
    let isBusy = false;
    let error: string | undefined;
    const matches = ({ type, data }: HostEvent): boolean => {
      if (data.sessionID !== id) return false;
      if (type === "session.error") error = sessionError.safeParse(data).data?.error.data.message ?? error;
      isBusy ||= type === "session.status" && JSON.stringify(data.status).includes('"busy"');
      if (isBusy) onAccepted();
      return type === (isBusy ? "session.idle" : "session.error");
    };
    await connection.until("end the turn", { matches, deadlineMs: TURN_DEADLINE_MS }, act);
    return connection.within("store the end of the turn", undefined, async (signal) => {
      const later = on(connection.events, "event", { signal });
      for (;;) {
        const last = (await api(`GET /session/${id}/message`, z.array(message))).at(-1);
        if (!isBusy || last?.info.role !== "assistant") return { outcome: error ? "failed" : "stopped", error };
        if (last.info.time?.completed) return endOf(last, declined);
        await later.next();
      }
    });
  }

  // An undo only marks a message. It and the later ones are deleted with the next input.
  async function history(id: string): Promise<{ kept: Message[]; undone: Message[] }> {
    const [{ revert }, all] = await Promise.all([
      api(`GET /session/${id}`, session),
      api(`GET /session/${id}/message`, z.array(message)),
    ]);
    const mark = all.findIndex(({ info }) => info.id === revert?.messageID);
    return mark === -1 ? { kept: all, undone: [] } : { kept: all.slice(0, mark), undone: all.slice(mark) };
  }

  const revertTo = ({ info }: Message, id: string): Promise<unknown> =>
    api(`POST /session/${id}/revert`, z.unknown(), { body: { messageID: info.id } });
  const isUsers = ({ info }: Message): boolean => info.role === "user";
  const running = async (): Promise<string[]> =>
    Object.keys(await api("GET /session/status", z.record(z.string(), z.unknown())));

  async function stop(id: string): Promise<void> {
    stopped.add(id);
    await api(`POST /session/${id}/abort`, z.unknown());
  }

  return {
    follow,
    async create({ agent, model, title, permissions }) {
      const permission = permissions?.map((rule) => ({
        permission: toV1Name(rule.tool),
        pattern: rule.pattern,
        action: rule.effect,
      }));
      const created = await api("POST /session", session, { body: { title: title ?? undefined, permission } });
      if (created.directory !== directory)
        throw new HarnessError(`The host opened the session in ${created.directory}, not in the project.`);
      choices.set(created.id, { agent, model });
      return created.id;
    },
    send,
    // The route answers `true` after a failed compaction too.
    async compact(id) {
      const model = choices.get(id)?.model ?? (await api("GET /config", z.object({ model: z.string() }))).model;
      await api(`POST /session/${id}/summarize`, z.unknown(), {
        body: formatModel(model),
        deadlineMs: TURN_DEADLINE_MS,
      });
      const last = (await api(`GET /session/${id}/message`, z.array(message))).at(-1);
      return last ? endOf(last, declined) : { outcome: "failed", error: "The host stored no summary." };
    },
    stop,
    async undo(id) {
      if ((await running()).includes(id)) await stop(id);
      const last = (await history(id)).kept.findLast(isUsers);
      if (last) await revertTo(last, id);
      return last !== undefined;
    },
    async redo(id) {
      const [first, next] = (await history(id)).undone.filter(isUsers);
      if (first) await (next ? revertTo(next, id) : api(`POST /session/${id}/unrevert`, z.unknown()));
      return first !== undefined;
    },
    messages: async (id) => (await history(id)).kept.map((each) => readMessage(each, declined)),
    export: async (id) => ({
      info: await api(`GET /session/${id}`, z.looseObject({})),
      messages: await api(`GET /session/${id}/message`, z.array(z.looseObject({}))),
    }),
    info: async (id) => describe(await api(`GET /session/${id}`, session)),
    children: async (id) => (await api(`GET /session/${id}/children`, z.array(session))).map(describe),
    running,
    async fork(id) {
      const fork = await api(`POST /session/${id}/fork`, session, { body: {} });
      choices.set(fork.id, { ...choices.get(id) });
      return fork.id;
    },
    delete: async (id) => void (await api(`DELETE /session/${id}`, z.unknown())),
    select: async (id, choice) => void choices.set(id, { ...choices.get(id), ...choice }),
  };
}

// A 500 says only "Unexpected server error". Its reason is an event, which travels on another socket.
function reasonFor(id: string): { listen(event: HostEvent): void; found(): Promise<string | undefined> } {
  let listen!: (event: HostEvent) => void;
  const heard = new Promise<string>((resolve) => {
    listen = ({ type, data }) => {
      const failure = type === "session.error" ? sessionError.safeParse(data).data : undefined;
      if (failure?.sessionID === id) resolve(failure.error.data.message);
    };
  });
  return { listen, found: () => Promise.race([heard, delay(REASON_MS, undefined, { ref: false })]) };
}

function formatFile(path: string): unknown {
  const mime = MEDIA[extname(path).toLowerCase()] ?? "text/plain";
  return { type: "file", mime, filename: basename(path), url: pathToFileURL(path).href };
}

function formatModel(model: string): { providerID: string; modelID: string } {
  const [providerID, modelID] = splitModel(model);
  return { providerID, modelID };
}

function describe({ id, title, parentID, agent, model }: z.infer<typeof session>): SessionInfo {
  return { id, title, parent: parentID, agent, model: model && `${model.providerID}/${model.id}` };
}
