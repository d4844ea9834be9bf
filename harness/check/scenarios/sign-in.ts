import pTimeout from "p-timeout";
import { maybe, read, say } from "../../../providers/steps.js";
import type { ModelRequest } from "../../../providers/types.js";
import type { OpenOptions } from "../../driver/options.js";
import type { Project } from "../../driver/project.js";
import { messageOf } from "../../errors.js";
import { HostError } from "../../hosts/errors.js";
import type { SignInMethod } from "../../hosts/providers.js";
import type { Trace } from "../../hosts/tracing/types.js";
import { REFRESH_TOKEN, signInKey } from "../../record/keys.js";
import { unlessRefused } from "../../record/monitor.js";
import type { SignIns } from "../../record/seen.js";
import type { Turns } from "../../record/turns.js";
import { USER } from "../../record/user.js";
import { beyond } from "../../record/words.js";
import { defineScenario, type ScenarioContext } from "../scenario.js";
import { everyService } from "../settings.js";

/** A method that waits for a real browser or a real terminal gets no further. */
const SIGN_IN_MS = 20_000;
/** A host tries a provider that cannot be reached for over a minute. */
const UNREACHABLE_MS = 15_000;

const encode = (value: object) => Buffer.from(JSON.stringify(value)).toString("base64url");
const CLAIMS = {
  sub: "user",
  email: "user@example.test",
  exp: 4e9,
  "https://api.openai.com/auth": { chatgpt_account_id: "account" },
};
const tokenFor = (use: string) => `${encode({ alg: "none" })}.${encode(CLAIMS)}.${use}`;

/** What the endpoints of OAuth's code and device flows answer, all in one. */
const OAUTH_ANSWER = {
  ...{
    access_token: tokenFor("access"),
    id_token: tokenFor("id"),
    refresh_token: REFRESH_TOKEN.value,
    token_type: "Bearer",
  },
  ...{ device_code: "device", user_code: "ABCD-1234", verification_uri: "https://example.test/device", interval: 0 },
  expires_in: 3600,
};

const providersIn = ({ registered }: Trace): string[] => [
  ...new Set(registered.flatMap(({ provider }) => provider ?? [])),
];

/** On a host of its own: signs in by each of the plugin's methods, and sends turns through each of its providers. */
export default defineScenario({
  name: "sign-in",
  when: "use",
  isRisky: (trace) => providersIn(trace).length > 0,
  failsCheck: "hooks hold",
  async play(context): Promise<SignIns> {
    const seen: SignIns = { problems: {}, requests: {}, madeUp: [] };
    const providers = [
      ...new Set([...providersIn(context.project.trace), ...(await context.added()).providers.map(({ name }) => name)]),
    ];
    if (providers.length === 0) return seen;
    const services = everyService((request) => {
      seen.madeUp.push(new URL(request.url).hostname);
      const isOAuth = request.method === "POST" && /token|device|oauth/i.test(new URL(request.url).pathname);
      return isOAuth
        ? Response.json(OAUTH_ANSWER)
        : Response.json({ error: { message: "Not found" } }, { status: 404 });
    });
    let project = await context.open({ services, credentials: {} });
    context.include(project);
    for (const provider of providers) {
      const own = project.trace.registered.filter((part) => part.kind === "auth" && part.provider === provider);
      const nameOf = ({ label }: SignInMethod) => `${provider}: ${label}`;
      const methods = (await project.signInMethods(provider)).filter((method) =>
        own.some(({ name }) => name === nameOf(method)),
      );
      for (const method of methods) {
        const problem = await signIn(project, method);
        if (problem) seen.problems[nameOf(method)] = problem;
        else await sendTurn(context, project, provider, seen);
      }
    }
    // A loader runs only for a stored credential, and most act on one kind. An expired token has it refresh.
    const useStored = async (ids: string[], models?: OpenOptions["models"]): Promise<void> => {
      for (const tokens of [undefined, { access: tokenFor("old"), refresh: REFRESH_TOKEN.value, expires: 1 }]) {
        await project.unload();
        const credentials = Object.fromEntries(ids.map((provider) => [provider, tokens ?? signInKey(provider)]));
        const next = await context.open({ beside: project, services, credentials, models }).catch(unlessRefused);
        if (!next) continue;
        project = next;
        context.include(project);
        for (const provider of ids) await sendTurn(context, project, provider, seen);
      }
    };
    await useStored(providers);
    // Users give a provider that the host does not know a model in their config. Until then its loader does not run.
    const loaders = (key: "registered" | "calls") =>
      context
        .projects()
        .flatMap(({ trace }) => trace[key].flatMap(({ kind, name }) => (kind === "loader" ? name : [])));
    const bare = beyond(loaders("registered"), loaders("calls"));
    if (bare.length > 0) await useStored(bare, Object.fromEntries(bare.map((id) => [`${id}/assay-model`, {}])));
    return seen;
  },
});

async function signIn(project: Project, method: SignInMethod): Promise<string | undefined> {
  const texts = method.inputs.filter(({ choices }) => !choices?.length).map(({ key }) => [key, "example"]);
  try {
    const message = `it had not finished after ${SIGN_IN_MS / 1000} s`;
    await pTimeout(project.signIn(method, { key: signInKey(method.provider), inputs: Object.fromEntries(texts) }), {
      milliseconds: SIGN_IN_MS,
      message,
    });
    return undefined;
  } catch (error) {
    if (error instanceof HostError && error.kind === "crashed") throw error;
    return messageOf(error);
  }
}

async function sendTurn(
  { turnsIn }: ScenarioContext,
  project: Project,
  provider: string,
  seen: SignIns,
): Promise<void> {
  // A loader that throws takes the list of models with it.
  const own = ((await project.models().catch(unlessRefused)) ?? [])
    .filter((each) => each.startsWith(`${provider}/`))
    .sort();
  const model = own.findLast((each) => /sonnet|gpt-5|gemini-[\d.]+-(pro|flash)$/.test(each)) ?? own[0];
  const requests = model ? await tryModel(turnsIn(project), model) : [];
  seen.requests[provider] = (seen.requests[provider] ?? 0) + requests.length;
}

/** A turn with a model that a plugin may lead elsewhere, or refuse. Gives the requests that reached the script. */
async function tryModel(turns: Turns, model: string): Promise<ModelRequest[]> {
  const { project } = turns;
  const session = await turns.session({ model });
  const steps = [read(`${project.directory}/${USER.file}`), say("Hello.")].map(maybe);
  const running = session.prompt("Hello.", turns.script(steps), { answers: "once" });
  await turns.finish(session, running, "end the turn", UNREACHABLE_MS).catch((error) => {
    if (!(error instanceof HostError && error.kind === "deadline")) throw error;
    return turns.stop(session);
  });
  return project.requests.filter((request) => request.session === session.id && request.purpose === "turn");
}
