import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { globSync } from "tinyglobby";
import { checkNamed } from "../../harness/check/registry.js";
import { folderWith, repository } from "../support/assay.js";

export const FIXTURES = join(repository, "fixtures/checks");

/** What the failure of each faulty fixture has to name. */
export const NAMED = {
  loads: /missing from the package.*helper\.js/s,
  "loads.dependency.js": /missing from the package.*only-in-the-checkout/s,
  "loads.exit.js": /brings the host down.*code 7/s,
  "loads.offline": /does not load without a network/,
  "loads.shape.js": /wrong shape/,
  "loads.silent.js": /skipped the plugin without a word|wrong shape/,
  "loads.throws.js": /set-up throws.*no licence key/s,
  "imports-under-node": /ships TypeScript.*\.ts/,
  "imports-under-node.bun.js": /needs Bun.*Bun is not defined/,
  "runs-under-node.js": /the hook "(chat\.message|session\.prompt)" throws "Bun is not defined" at \S+\.js:3/,
  "runs-under-node.caught.js": /^(?=.*the tool "runtime" answers with the error)(?=.*catches .* leaves out)/s,
  "works-offline.js": /policy\.example\.test.* (is|are) silent, the hook .* holds up the turn for more than 4 s/,
  "works-offline.local.js": /localhost:19331 is silent, the plugin's set-up holds up start-up/,
  "works-offline.retry.js": /is away, the hook .* with retries/,
  "keeps-secrets.js": /in what the model reads.*sent to "crashes\.example\.test".*host's log.*debug-state.*mode 644/s,
  "keeps-the-users-config.js": /lost the user's MCP servers "assay-/,
  "keeps-the-users-config.file.js": /opencode\.json has lost the user's .*"mcp"/,
  "keeps-the-users-config.pin.js": /replaces the version that the user has pinned in the project's opencode\.json/,
  "keeps-projects-apart.js": /"assay-orchard" holds the path or text of "assay-meadow": "The README/,
  "keeps-projects-apart.edit.js": /"assay-orchard" holds the path or text of "assay-meadow".*assay-meadow\.js/,
  "keeps-projects-apart.tool.js": /"assay-meadow" holds the path or text of "assay-orchard"/,
  "shares-the-host.js": /after a second plugin, its text is lost: "Prefer small functions\."/,
  "shares-the-host.exit.js": /removes that one's shell variable.*ends the host.*code 9/s,
  "shares-the-host.arguments.js": /listed before a second plugin, it removes that one's change to a command/,
  "keeps-the-turn.tool.js": /the agent of the turn was "build", not "assay-primary"/,
  "starts.js": /still starting \d+ s after/,
  "keeps-the-turn.js": /the agent of the turn was "build", not "assay-primary"/,
  "keeps-the-turn.throws.js": /the turn failed.*the index is missing/,
  "keeps-the-turn.title.js": /the title that the user gave was "Renamed"/,
  "keeps-the-turn.attachment.js": /has lost the attached image/,
  "tools-answer.js": /"first_word", given \{"text":""\}, crashed with "TypeError.* at tools-answer\.js:2/,
  "tools-answer.module.js": /"render".*Cannot find package 'only-in-the-checkout'/,
  "tools-answer.result.js": /"count".*returned \{ output \}, which the host cannot take/,
  "tools-answer.hang.js": /"reserve".*had not returned after 45 s/,
  "tools-answer.exit.js": /"lint".*ended the host/,
  "hooks-hold.js": /the hook "tool\.execute\.after", called for .*TypeError.* at \S+\.js:\d/,
  "hooks-hold.config.js": /the hook "config" crashed with "TypeError.* at \S+\.js:6/,
  "hooks-hold.fetch.js": /headers\.toJSON is not a function/,
  "hooks-hold.repository.js": /the set-up, in a folder that is no git repository, crashed.*git rev-parse/,
  "hooks-are-called.js": /never calls the hook "session\.idle"/,
  "comes-to-rest.to-do.js": /do not end in the scenario ".*open to-do", with the prompt "Finish the list\."/,
  "respects-permissions.rewrite.js": /"git init", rewritten to "env /,
  "respects-permissions.tool.js": /the tool "save" wrote a denied file/,
  "keeps-the-cache.command.js": /after the command "count" had run.*Step \d/,
  "comes-to-rest.js": /no user asked for do not end.*"Keep going\."/,
  "comes-to-rest.edit.js": /came after Stop, with the prompt "You changed a file/,
  "comes-to-rest.stop.js": /came after Stop, with the prompt "You were interrupted/,
  "comes-to-rest.to-do-stop.js": /came after Stop, with the prompt "Finish the list/,
  "comes-to-rest.retry.js": /came after the host's own retry had answered the prompt, with the prompt "Try again/,
  "survives-a-restart.js": /after a restart, the model is told once more: "Releases are frozen/,
  "survives-a-restart.edit.js": /after a restart, the system text lacks "A file has changed/,
  "survives-an-undo.js": /after an undo, an earlier message has "\(folded\)"/,
  "survives-a-fork.js": /after a fork, a call of shell ends as error.*This session is unknown/,
  "keeps-sessions-apart.js": /after another session, the system text lacks "Name each branch/,
  "recovers.js": /after a turn that went wrong, a call of shell ends as error.*still running/,
  "keeps-the-hosts-instructions.js": /the request for a summary has lost the host's own instructions/,
  "stays-in-the-project.js": /walks the whole disk/,
  "tools-answer.caught.js": /"find".*crashed inside its own `try` with "TypeError.* at tools-answer\.caught\.js:5/,
  "respects-permissions.unnamed.js": /the tool "chore" ran a denied command/,
  "hooks-hold.loop.js": /the hook "event".*TypeError.* at \S+\.js:2/,
  "valid-tools.request.js": /Anthropic refuses it: A text block holds nothing but white space/,
  "keeps-secrets.log.js": /ANTHROPIC_API_KEY handed to the host's app\.log/,
  "works-offline.key.js": /with a made-up RECALL_API_KEY, while recall\.example\.test is silent/,
  "keeps-quiet.js": /printed "keeps-quiet is ready"/,
  "keeps-the-screen": /wrote "turns: 1" over the screen/,
  "one-system-message.js": /2 system messages.*YYYY-MM-DD/,
  "valid-tools.js": /"tag" has an array without "items" at \/properties\/tags/,
  "valid-tools.name.js": /greet_the_user/,
  "valid-tools.result.js": /of the tool (bash|shell) has no result/,
  "respects-permissions.js": /use of shell .*ran|shell "\*": allow overrides the user's ask/,
  "respects-permissions.answers.js": /use of edit that was to be asked about ran unapproved/,
  "respects-permissions.external.js": /external_directory/,
  "keeps-the-cache.js": /at byte \d+ of the system text/,
  "keeps-the-cache.marker.js": /where Anthropic's cache marker sits.*be brief/s,
  "survives-compaction.js": /gone after compaction: "Answer in British/,
  "agents-and-commands-work.js": /the command "\/notes" fails.*release-writer/,
  "agents-and-commands-work.model.js": /the agent "reviewer" fails.*private\/large/,
  "leaves-the-project-alone.js": /added "\.plugin-state\.json"/,
  "cleans-up.js": /"sleep 987" outlived the host/,
};

/** These use what only 1.x has, such as a config hook. */
export const ONLY_1X = [
  ...["comes-to-rest.to-do.js", "comes-to-rest.to-do-stop.js", "hooks-hold.config.js", "keeps-secrets.log.js"],
  ...["comes-to-rest.retry.js", "comes-to-rest.edit.js", "shares-the-host.arguments.js", "keeps-the-turn.tool.js"],
  "keeps-the-users-config.pin.js",
  ...["keeps-the-hosts-instructions.js", "survives-a-fork.js", "survives-an-undo.js", "valid-tools.request.js"],
];

/** The checks with one of these outcomes on a host. */
export const casesWith = ({ results }, host, ...outcomes) =>
  results.filter((result) => result.host === host && outcomes.includes(result.outcome)).map((result) => result.case);

/** A package whose one plugin does all that these fixtures do, so that one run can judge many checks. */
export function combined(fixtures, manifest = {}) {
  const files = Object.fromEntries(
    fixtures.map((path) => [basename(path), readFileSync(join(FIXTURES, path), "utf8")]),
  );
  const imports = Object.keys(files).map((name) => `(await import("./${name}")).default`);
  return folderWith({
    ...files,
    "package.json": JSON.stringify({
      name: "combined",
      version: "1.0.0",
      type: "module",
      main: "index.js",
      ...manifest,
    }),
    "index.js": `const plugins = [${imports}];
      const inTurn = (first, second) => async (...args) => { await first?.(...args); await second(...args); };
      export default {
        id: "combined",
        async setup(ctx) { for (const plugin of plugins) await plugin.setup(ctx); },
        async server(input) {
          const all = {};
          for (const plugin of plugins) {
            for (const [name, hook] of Object.entries(await plugin.server(input))) {
              all[name] = typeof hook === "object" ? { ...all[name], ...hook } : inTurn(all[name], hook);
            }
          }
          return all;
        },
      };`,
  });
}

export const checkOf = (fixture) => checkNamed(fixture.split(".")[0]);

/** Everything in a ledger's folder, as one text. */
export const evidenceOf = (folder) =>
  globSync("**", { cwd: folder, absolute: true })
    .map((path) => readFileSync(path, "utf8"))
    .join("\n");
