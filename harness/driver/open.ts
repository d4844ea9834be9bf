import { cpSync, existsSync, mkdirSync } from "node:fs";
import { basename, join } from "node:path";
import { type ModelRequest, startProvider } from "../../providers/index.js";
import { HostError } from "../hosts/errors.js";
import { createRepository } from "../sandbox/repository.js";
import { writeFiles } from "../sandbox/tree.js";
import { type Additions, additionsOfRequest, findAdditions } from "./additions.js";
import { trackerIn } from "./beads.js";
import { type CaseRun, Unjudged } from "./case-run.js";
import { type Lease, leaseFor, leasesOf } from "./lease.js";
import { liveModelFor } from "./live.js";
import { serveMcp } from "./mcp.js";
import { type OpenOptions, whyInvalid } from "./options.js";
import { Project } from "./project.js";
import { CONFIG_FILE, ProjectState } from "./project-state.js";
import { startClock } from "./rest.js";
import { World } from "./world.js";

export async function openProject(caseRun: CaseRun, given: OpenOptions): Promise<Project> {
  const { journal, context } = caseRun;
  const invalid = whyInvalid(given);
  if (invalid) throw caseRun.trip("config", `The options of open() are not valid: ${invalid}`);
  const options = given.clock ? { ...given, host: given.host ?? {}, trace: true } : given;

  const from = options.from && caseRun.input(options.from);
  // A project that brings its own config file keeps it. assay's then goes into the environment of a host of its own.
  const bringsConfig = [CONFIG_FILE, `${CONFIG_FILE}c`].some(
    (name) => options.files?.[name] !== undefined || (from && existsSync(join(from, name))),
  );
  const lease = options.beside
    ? leaseBeside(caseRun, options.beside.directory, bringsConfig)
    : leaseFor(caseRun, options.host ?? (bringsConfig ? {} : undefined), options.credentials !== undefined);
  if (options.clock && !options.beside) await startClock(caseRun, lease);
  Object.assign(lease.expects, options.expects);
  for (const [what, isSet] of Object.entries(options.expects ?? {})) {
    if (isSet) journal.record({ kind: "declared", what: `the case expects ${what}` });
  }

  const folder = lease.newFolder();
  const directory = join(folder, options.name ?? "project");
  lease.projects.push(directory);
  if (options.host?.inProject && !options.beside) lease.host.cwd = directory;
  mkdirSync(directory, { recursive: true });
  if (from)
    cpSync(from, directory, { recursive: true, verbatimSymlinks: true, filter: (path) => basename(path) !== ".git" });
  writeFiles(directory, options.files ?? {});
  writeFiles(folder, options.host?.ancestor ?? {});
  if (options.git !== false) await createRepository(directory, bringsConfig ? [] : [CONFIG_FILE]);
  const tracker = context.bd || options.beads ? await trackerIn(caseRun, directory, options.beads ?? false) : undefined;

  const mcp = options.mcp && (await serveMcp(caseRun, options.mcp));
  const { vocabulary } = lease.host.driver;
  const provider = await startProvider({
    vocabulary: {
      ...vocabulary,
      async formatCall(call, request) {
        const routed = await state.workspace.tools.route(call, request).catch((error) => {
          // Routing asks the host. That it has crashed or hangs is for the turn to report, and no fault of the script.
          if (error instanceof HostError && error.kind !== "refused" && options.expects?.hostFailure) return call;
          throw error;
        });
        return vocabulary.formatCall(routed, request);
      },
    },
    live: liveModelFor(caseRun),
    onRequest(request) {
      journal.request(request);
      additionsOfRequest.set(request, () => compareWithoutPlugins(request));
    },
    onReply: (reply) => journal.record({ kind: "reply", ...reply }),
  });
  if (options.expects?.extraRequests) provider.tolerate();
  const world = new World(caseRun, lease, await lease.host.network(), provider, options);
  const state: ProjectState = new ProjectState(caseRun, lease, provider, world, directory, options, bringsConfig);
  state.mcp = mcp;
  const project = new Project(state, tracker);
  let withoutPlugins: Promise<Project> | undefined;
  async function compareWithoutPlugins(request: ModelRequest): Promise<Additions> {
    withoutPlugins ??= openProject(caseRun, { ...options, subject: false, plugins: [] });
    const withPlaceholders = (text: string): string => journal.withPlaceholders(text);
    return findAdditions(request, {
      project,
      withoutPlugins: await withoutPlugins,
      prompts: state.typed,
      withPlaceholders,
    });
  }
  await state.start();
  return project;
}

function leaseBeside(caseRun: CaseRun, directory: string, bringsConfig: boolean): Lease {
  const lease = leasesOf(caseRun).find(({ projects }) => projects.includes(directory));
  if (!lease) throw caseRun.trip("config", "open() was given a `beside` that is no open project of this case.");
  // The config of such a project is in its host's environment, where there is room for one.
  if (bringsConfig || lease.host.env.OPENCODE_CONFIG_CONTENT) {
    throw new Unjudged("blocked", "A project with its own opencode.json cannot share a host with another project.");
  }
  return lease;
}
