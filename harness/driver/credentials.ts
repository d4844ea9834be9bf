import { BUILT_IN } from "../../providers/index.js";
import type { Credential, Providers } from "../hosts/providers.js";
import { splitModel } from "../hosts/uptake.js";
import type { CaseRun } from "./case-run.js";
import type { Journal } from "./journal.js";
import { type OpenOptions, qualifyModel } from "./options.js";

/** A shorter value turns up in ordinary text by chance. */
const SHORTEST_HIDDEN = 8;

export async function storeCredentials(
  { journal }: CaseRun,
  providers: Providers,
  credentials: Record<string, Credential>,
): Promise<void> {
  for (const [provider, credential] of Object.entries(credentials)) {
    hideCredential(journal, provider, credential);
    await providers.store(provider, credential);
    journal.action(`store ${typeof credential === "string" ? "a key" : "OAuth tokens"} for ${provider}`);
  }
}

/** Keeps a credential out of the case's evidence, so that a recorded run does not depend on its value. */
export function hideCredential(journal: Journal, provider: string, credential: Credential): void {
  const values =
    typeof credential === "string" ? { key: credential } : { access: credential.access, refresh: credential.refresh };
  for (const [kind, value] of Object.entries(values)) {
    if (value.length >= SHORTEST_HIDDEN) journal.placeholder(value, `<${provider.replace(/[^a-z\d]+/g, "-")}-${kind}>`);
  }
}

/** Fails the case for a provider that neither the host nor a plugin has. The host would store its key without a word. */
export async function checkProviders(caseRun: CaseRun, providers: Providers, options: OpenOptions): Promise<void> {
  const { credentials, model = "m", models = {}, expects } = options;
  if (!credentials || expects?.loadFailure) return;
  const providerOf = (reference: string): string => splitModel(qualifyModel(reference))[0];
  const known = [...BUILT_IN, ...["m", ...Object.keys(models)].map(providerOf)];
  const others = [...Object.keys(credentials), providerOf(model)].filter((id) => !known.includes(id));
  if (others.length === 0) return;
  const listed = [...(await providers.ids()), ...(await providers.models()).map(providerOf)];
  const unknown = others.find((id) => !listed.includes(id));
  if (unknown === undefined) return;
  const remedy = `Use one of ${BUILT_IN.join(", ")}, or the id of a provider that a plugin adds.`;
  throw caseRun.trip("config", `The host has no provider "${unknown}". ${remedy}`);
}
