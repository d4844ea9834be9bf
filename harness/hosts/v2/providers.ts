import { setTimeout as pause } from "node:timers/promises";
import { z } from "zod";
import type { DrivenHost } from "../driver.js";
import { HostError } from "../errors.js";
import type { Credential, Providers, SignInMethod } from "../providers.js";
import type { Api } from "./api.js";

const field = z.object({ key: z.string(), options: z.array(z.object({ value: z.string() })).optional() });
const method = z.object({
  type: z.string(),
  id: z.string().optional(),
  label: z.string().optional(),
  form: z.array(field).default([]),
});
const integration = z.object({ id: z.string(), methods: z.array(method) });
const attempt = z.object({ attemptID: z.string(), url: z.string(), instructions: z.string(), mode: z.string() });
const progress = z.object({ status: z.string(), message: z.string().optional() });
const value = z.union([
  z.object({ key: z.string() }).transform(({ key }) => key),
  z.object({ access: z.string(), refresh: z.string(), expires: z.number() }),
]);
const entry = z.object({ id: z.string(), integrationID: z.string(), active: z.boolean(), value: z.unknown() });

const listStore = async (host: DrivenHost) =>
  (await host.connection.call("GET /api/credential", z.object({ data: z.array(entry) }))).data;

export async function forgetCredentials(host: DrivenHost): Promise<void> {
  for (const { id } of await listStore(host)) await host.connection.call(`DELETE /api/credential/${id}`, z.unknown());
}

/** `loaded` returns once the project's plugins have added their providers. */
export function providersOf(api: Api, loaded: () => Promise<void>): Providers {
  const { host, location } = api;
  const integrations = () => api.get(`GET /api/integration?${location}`, z.array(integration));
  const routeOf = (provider: string): string => `/api/integration/${encodeURIComponent(provider)}/connect`;
  const signInMethods = async (): Promise<SignInMethod[]> =>
    (await integrations()).flatMap(({ id, methods }) =>
      methods.filter(({ type }) => type !== "env").map((each) => describeMethod(id, each)),
    );

  async function format(provider: string, credential: Credential): Promise<unknown> {
    if (typeof credential === "string") return { type: "key", key: credential };
    const { method: named, accountId, ...tokens } = credential;
    const methodID = named ?? (await defaultOAuthMethod(provider));
    return { ...tokens, type: "oauth", methodID, metadata: accountId ? { accountID: accountId } : undefined };
  }

  async function defaultOAuthMethod(provider: string): Promise<string> {
    // The host takes up tokens that come while a project is loaded only after a while, so this one is not looked up.
    if (provider === "openai") return "chatgpt-browser";
    await loaded();
    const offered = (await signInMethods()).filter((each) => each.provider === provider && each.type === "oauth");
    return offered[0]?.id ?? "oauth";
  }

  // The host announces no event for an attempt that fails.
  async function awaitAttempt(route: string, signal: AbortSignal): Promise<void> {
    for (;;) {
      const { status, message } = await api.get(`GET ${route}?${location}`, progress);
      if (status === "complete") return;
      if (status !== "pending") throw new HostError("refused", `The sign-in failed: ${message ?? status}`);
      await pause(50, undefined, { signal });
    }
  }

  return {
    needsReload: false,
    signInMethods,
    async models() {
      const all = await api.get(
        `GET /api/model?${location}`,
        z.array(z.object({ id: z.string(), providerID: z.string() })),
      );
      return all.map(({ id, providerID }) => `${providerID}/${id}`);
    },
    ids: async () => (await integrations()).map(({ id }) => id),
    async store(provider, credential) {
      const body = { integrationID: provider, value: await format(provider, credential), activate: true };
      await api.send("POST /api/credential", { body });
    },
    async stored() {
      const active = (await listStore(host)).filter((each) => each.active && value.safeParse(each.value).success);
      return Object.fromEntries(active.map((each) => [each.integrationID, value.parse(each.value)]));
    },
    async signInWithKey({ provider }, key, answer) {
      await api.send(`POST ${routeOf(provider)}/key?${location}`, { body: { key, answer } });
    },
    async authorize({ provider, id }, answer) {
      const route = `${routeOf(provider)}/oauth`;
      const begun = await api.get(`POST ${route}?${location}`, attempt, { body: { methodID: id, answer } });
      const own = `${route}/${begun.attemptID}`;
      return {
        url: begun.url,
        instructions: begun.instructions,
        needsCode: begun.mode === "code",
        async complete(code) {
          if (code !== undefined) await api.send(`POST ${own}/complete?${location}`, { body: { code } });
          await host.connection.within("finish the sign-in", undefined, (signal) => awaitAttempt(own, signal));
        },
      };
    },
  };
}

const describeMethod = (provider: string, { type, id, label, form }: z.infer<typeof method>): SignInMethod => ({
  provider,
  id: id ?? type,
  label: label ?? "API key",
  type: type === "key" || type === "oauth" ? type : "other",
  inputs: form.map(({ key, options }) => ({ key, choices: options?.map((option) => option.value) })),
});
