import { existsSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { z } from "zod";
import type { DrivenHost } from "../driver.js";
import type { Providers, SignInMethod } from "../providers.js";
import type { Api } from "./api.js";

const provider = z.object({ id: z.string(), models: z.record(z.string(), z.unknown()) });
const prompt = z.object({ key: z.string(), options: z.array(z.object({ value: z.string() })).optional() });
const method = z.object({ type: z.string(), label: z.string(), prompts: z.array(prompt).nullish() });
const authorization = z.object({ url: z.string(), method: z.string(), instructions: z.string() });
const entry = z.union([
  z.object({ access: z.string(), refresh: z.string(), expires: z.number(), accountId: z.string().optional() }),
  z.object({ key: z.string() }).transform(({ key }) => key),
]);

const storeOf = (host: DrivenHost): string => join(host.sandbox.home, ".local/share/opencode/auth.json");

export const forgetCredentials = (host: DrivenHost): Promise<void> => rm(storeOf(host), { force: true });

export function providersOf(host: DrivenHost, api: Api): Providers {
  const put = async (id: string, body: unknown): Promise<void> =>
    void (await host.connection.call(`PUT /auth/${encodeURIComponent(id)}`, z.unknown(), { body }));
  const listMethods = () => api("GET /provider/auth", z.record(z.string(), z.array(method)));
  return {
    needsReload: true,
    async models() {
      const { providers } = await api("GET /config/providers", z.object({ providers: z.array(provider) }));
      return providers.flatMap(({ id, models }) => Object.keys(models).map((name) => `${id}/${name}`));
    },
    async ids() {
      const { all } = await api("GET /provider", z.object({ all: z.array(provider) }));
      return [...all.map(({ id }) => id), ...Object.keys(await listMethods())];
    },
    store: (id, given) =>
      put(id, typeof given === "string" ? { type: "api", key: given } : { ...given, type: "oauth", method: undefined }),
    stored: async () =>
      existsSync(storeOf(host))
        ? z.record(z.string(), entry).parse(JSON.parse(readFileSync(storeOf(host), "utf8")))
        : {},
    signInMethods: async () =>
      Object.entries(await listMethods()).flatMap(([id, methods]) =>
        methods.map(
          ({ type, label, prompts }, index): SignInMethod => ({
            provider: id,
            id: String(index),
            label,
            type: type === "api" ? "key" : "oauth",
            inputs: prompts?.map(({ key, options }) => ({ key, choices: options?.map(({ value }) => value) })) ?? [],
          }),
        ),
      ),
    // This is what the terminal UI sends. Only `opencode auth login` calls a key method's own `authorize`.
    signInWithKey: ({ provider: id }, key, metadata) => put(id, { type: "api", key, metadata }),
    async authorize({ provider: id, id: index }, inputs) {
      const route = `POST /provider/${encodeURIComponent(id)}/oauth`;
      const body = { method: Number(index) };
      const begun = await api(`${route}/authorize`, authorization, { body: { ...body, inputs } });
      return {
        url: begun.url,
        instructions: begun.instructions,
        needsCode: begun.method === "code",
        complete: async (code) => void (await api(`${route}/callback`, z.unknown(), { body: { ...body, code } })),
      };
    },
  };
}
