import { pathToFileURL } from "node:url";
import type { Fixtures, OpenOptions, Project } from "opencode-assay";

/** What the host can be made to get wrong. Only `version` is read at load; the rest at each use. */
export interface Faults {
  version?: string;
  session?: "fails" | "elsewhere";
  agent?: "fails";
  listings?: "fail";
}

type Needs = Pick<Fixtures, "open" | "cell" | "subject" | "simulated">;

/** Loads the packed plugin on the real host, behind a wrapper that spoils the answers which a case names. */
export function openTampered(needs: Needs, faults: Faults, settings: OpenOptions = {}): Promise<Project> {
  needs.simulated("a wrapper alters some of the host's answers to the plugin");
  const options = { minimumBd: needs.cell.bd, allowUnqualifiedHost: false, ...settings.options };
  const files = { ...settings.files, "faults.json": JSON.stringify(faults) };
  const plugins = [{ source: wrapper(needs.subject.directory), options }];
  return needs.open({ beads: true, ...settings, subject: false, files, plugins });
}

export const tamper = (project: Project, faults: Faults) => project.write({ "faults.json": JSON.stringify(faults) });

const wrapper = (directory: string) => `
import { readFileSync } from "node:fs";
import plugin from "${pathToFileURL(directory)}/index.js";

const over = (object, members) => Object.assign(Object.create(object), members);

function faultsIn(directory) {
  const faults = () => JSON.parse(readFileSync(directory + "/faults.json", "utf8"));
  const spoil = (name, real, move) => async (...args) => {
    if (!faults()[name]) return real(...args);
    if (faults()[name] === "elsewhere") return move(await real(...args));
    throw new Error("an injected fault");
  };
  return { version: faults().version, spoil };
}

export default {
  id: "tampered",
  setup(ctx) {
    if (!ctx.session) return plugin.setup(ctx);
    const { version = ctx.app.version, spoil } = faultsIn(ctx.location.directory);
    const move = (session) => ({ ...session, location: { directory: "/elsewhere" } });
    return plugin.setup({
      ...ctx,
      app: { version },
      session: { ...ctx.session, get: spoil("session", ctx.session.get, move) },
      agent: { ...ctx.agent, get: spoil("agent", ctx.agent.get) },
      command: { ...ctx.command, list: spoil("listings", ctx.command.list) },
      skill: { ...ctx.skill, list: spoil("listings", ctx.skill.list) },
    });
  },
  server(input, options) {
    const { client } = input;
    const { version, spoil } = faultsIn(input.directory);
    const move = ({ data }) => ({ data: { ...data, directory: "/elsewhere" } });
    const real = (request) => client._client.get(request);
    const health = version === undefined ? real : async () => ({ data: { version } });
    const get = (request) => (request.url === "/global/health" ? health : spoil("listings", real))(request);
    const spoiled = over(client, {
      _client: { get },
      session: { get: spoil("session", (request) => client.session.get(request), move) },
      app: over(client.app, { agents: spoil("agent", () => client.app.agents()) }),
      command: { list: spoil("listings", () => client.command.list()) },
    });
    return plugin.server({ ...input, client: spoiled }, options);
  },
};
`;
