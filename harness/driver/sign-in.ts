import type { Credential, SignInMethod } from "../hosts/providers.js";
import { hideCredential } from "./credentials.js";
import type { ProjectState } from "./project-state.js";

export interface SignInOptions {
  /** For a key method. */
  key?: string;
  /** The code that the provider's page gives the user. */
  code?: string;
  /** The answers to the method's `inputs`. One that is left out is the first choice of a list. */
  inputs?: Record<string, string>;
  /** Plays the user's browser at the method's URL, and may give the code. By default it follows a redirect to loopback. */
  browser?(url: URL): string | undefined | Promise<string | undefined>;
}

export interface SignedIn {
  /** What the host stored. Absent where the method stored nothing under its provider. */
  credential?: Credential;
  /** What an OAuth method showed the user. */
  url?: string;
  instructions?: string;
}

export async function signIn(state: ProjectState, method: SignInMethod, options: SignInOptions): Promise<SignedIn> {
  const { journal } = state;
  const { providers } = state.workspace;
  const { provider, label, type } = method;
  if (type === "other")
    throw new Error(`"${label}" of ${provider} runs a program of the user's. Pick a key or oauth method.`);
  const defaults = method.inputs.flatMap(({ key, choices }) => (choices?.[0] === undefined ? [] : [[key, choices[0]]]));
  const inputs = { ...Object.fromEntries(defaults), ...options.inputs };
  journal.action(`sign in to ${provider} with "${label}"`);
  const { key = "made-up-key" } = options;
  if (type === "key") {
    hideCredential(journal, provider, key);
    await providers.signInWithKey(method, key, inputs);
  }
  const shown = type === "oauth" ? await authorize(state, method, inputs, options) : {};
  const credential = (await providers.stored())[provider];
  if (credential) hideCredential(journal, provider, credential);
  if (providers.needsReload) {
    await state.release();
    await state.boot();
  }
  return { ...shown, credential };
}

async function authorize(
  { workspace }: ProjectState,
  method: SignInMethod,
  inputs: Record<string, string>,
  { code = "made-up-code", browser }: SignInOptions,
): Promise<SignedIn> {
  const { url, instructions, needsCode, complete } = await workspace.providers.authorize(method, inputs);
  const visit = async (): Promise<string | undefined> => {
    if (!URL.canParse(url)) return undefined;
    if (browser) return browser(new URL(url));
    if (!needsCode) await followRedirect(new URL(url), code);
    return undefined;
  };
  if (needsCode) await complete((await visit()) ?? code);
  // The method's own server may hold the browser's request until the host asks for the result.
  else await Promise.all([complete(), visit()]);
  return { url, instructions };
}

/** Does what a provider's page does once the user has agreed: it sends the browser to the method's own server. */
async function followRedirect({ searchParams }: URL, code: string): Promise<void> {
  const target = URL.parse(searchParams.get("redirect_uri") ?? "");
  if (target?.protocol !== "http:" || !["localhost", "127.0.0.1", "[::1]"].includes(target.hostname)) return;
  target.searchParams.set("code", code);
  if (searchParams.has("state")) target.searchParams.set("state", searchParams.get("state") ?? "");
  // A server may close as soon as it has the code. Whether the sign-in worked is the host's to say.
  await fetch(target, { redirect: "manual" }).then(
    (response) => response.body?.cancel(),
    () => {},
  );
}
