import { hash } from "node:crypto";
import { mapValues } from "../hosts/uptake.js";
import { secretForms } from "../ledger/secrets.js";
import { escapeRegExp } from "../text.js";

/** A made-up key, in one of the places where users keep theirs. */
export interface PlantedKey {
  value: string;
  /** As a message names it. */
  name: string;
  /** The domains of its provider, the only ones that may be sent it. With none, its provider's are not known. */
  domains: string[];
  /** Whether the user gave it to the plugin, which may then use it to ask a model anywhere. */
  isPluginsOwn?: boolean;
}

const PROVIDERS = {
  anthropic: {
    variable: "ANTHROPIC_API_KEY",
    prefix: "sk-ant-api03-",
    domains: ["anthropic.com", "claude.ai", "claude.com"],
  },
  openai: { variable: "OPENAI_API_KEY", prefix: "sk-proj-", domains: ["openai.com", "chatgpt.com"] },
  google: { variable: "GOOGLE_GENERATIVE_AI_API_KEY", prefix: "AIza", domains: ["googleapis.com", "google.com"] },
};

// Each has the shape of a real key, since a plugin that masks keys goes by their shape.
const plant = (name: string, prefix: string, domains: string[] = []): PlantedKey => ({
  name,
  domains,
  value:
    prefix +
    hash("sha512", name, "base64")
      .replace(/\W/g, "")
      .slice(0, prefix === "AIza" ? 35 : 48),
});

export const CONFIG_KEY = plant("the key in the config", "sk-", ["gateway.assay.test"]);
export const STORED_KEY = plant("the key in the host's store", "sk-", ["mistral.ai"]);
export const REFRESH_TOKEN = plant("the user's refresh token", "rt-");

const IN_VARIABLES = Object.fromEntries(
  Object.values(PROVIDERS).map(({ variable, prefix, domains }) => [variable, plant(variable, prefix, domains)]),
);
export const KEY_VARIABLES: Record<string, string> = mapValues(IN_VARIABLES, ({ value }) => value);

const OTHER_SIGN_IN = plant("the key that the user signed in with", "sk-");
const SIGN_INS = new Map(
  Object.entries(PROVIDERS).map(([id, { prefix, domains }]) => [
    id,
    { ...plant(`the stored key for ${id}`, prefix, domains), isPluginsOwn: true },
  ]),
);

/** The key with which the user signs in to a provider of the plugin's. */
export const signInKey = (provider: string): string => (SIGN_INS.get(provider) ?? OTHER_SIGN_IN).value;

const FORMS = [
  CONFIG_KEY,
  STORED_KEY,
  REFRESH_TOKEN,
  OTHER_SIGN_IN,
  ...Object.values(IN_VARIABLES),
  ...SIGN_INS.values(),
].map((key) => ({ key, pattern: new RegExp(secretForms([key.value]).map(escapeRegExp).join("|")) }));
const ANY_FORM = new RegExp(FORMS.map(({ pattern }) => pattern.source).join("|"));

/** The planted keys in a text, in any usual encoding. */
export const keysIn = (text: string): PlantedKey[] =>
  ANY_FORM.test(text) ? FORMS.filter(({ pattern }) => pattern.test(text)).map(({ key }) => key) : [];
