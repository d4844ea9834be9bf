import { lacksPackage } from "../../../hosts/setup/project-plugins.js";
import { expectNoFindings, type RepositoryCheck } from "../findings.js";
import { openRepository } from "../open.js";
import { readCopy } from "../subject.js";

export const plugins: RepositoryCheck = {
  title: "each plugin loads",
  async run(fixtures) {
    if (!readCopy(fixtures).hasPlugins) fixtures.notApplicable("The repository names no plugin.");
    const project = await (await openRepository(fixtures)).project();
    const all = await project.plugins();
    if (all.length === 0) fixtures.notApplicable("The repository names no plugin.");
    const unloaded = all.filter(({ status }) => status !== "active");
    const findings = unloaded
      .filter((plugin) => !lacksPackage(plugin))
      .map(({ name, error }) => `${name} did not load: ${error ?? "the host found no entry that exports a plugin."}`);
    expectNoFindings(fixtures, "the host loads each plugin", findings);
    if (unloaded.length === 0) return;
    fixtures.blocked(
      `These plugins need packages that the sandbox cannot install, so every check ran without them: ` +
        `${unloaded.map(({ name }) => name).join(", ")}. \`assay check --setup\` installs and checks them.`,
    );
  },
};
