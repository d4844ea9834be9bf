import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { say } from "../../../providers/steps.js";
import { CONFIG_FILE } from "../../driver/project-state.js";
import type { Line } from "../../hosts/features.js";
import { formatUserConfig } from "../../hosts/user-config.js";
import { GLOBAL_CONFIG } from "../../record/user-home.js";
import { defineScenario } from "../scenario.js";
import { asFailure } from "../visit.js";

const NEWER = "999.0.0";

/**
 * The user has pinned the plugin's version, and the registry that the plugin asks about itself names a newer one. Gives
 * the config files in which the pin has changed.
 */
export default defineScenario({
  name: "a newer release",
  when: "end",
  async play({ project: shared, fixtures, open, turnsIn }) {
    const { name, version } = fixtures.subject;
    const asksAboutItself = ({ url }: { url: string }) => {
      const path = new URL(url).pathname.replace(/%40/g, "@").replace(/%2f/gi, "/");
      return [`/${name}`, `/${name}/latest`, `/-/package/${name}/dist-tags`].includes(path);
    };
    if (!shared.traffic.some(asksAboutItself)) return [];
    const release = { name, version: NEWER };
    const tags = { latest: NEWER };
    const answer = { ...release, ...tags, "dist-tags": tags, versions: { [NEWER]: release } };
    const project = await open({
      host: { config: formatUserConfig(fixtures.cell.line as Line, { alsoListed: `${name}@${version}` }) },
      services: { "*": (request) => (asksAboutItself(request) ? Response.json(answer) : Response.error()) },
    }).catch(asFailure);
    if (typeof project === "string") return [];
    const turns = turnsIn(project);
    await turns
      .session()
      .then((session) => turns.attempt(session, "Hello.", [say("Hello.")]))
      .then(() => turns.monitor.rest())
      .catch(asFailure);
    await project.shutdown("SIGKILL");
    const files = {
      [`~/${GLOBAL_CONFIG}`]: join(project.home, GLOBAL_CONFIG),
      [`the project's ${CONFIG_FILE}`]: join(project.directory, CONFIG_FILE),
    };
    const isMoved = (text: string) => [NEWER, "latest"].some((tag) => text.includes(`"${name}@${tag}"`));
    return Object.entries(files).flatMap(([shown, path]) =>
      existsSync(path) && isMoved(readFileSync(path, "utf8")) ? shown : [],
    );
  },
});
