import { builtInPermissions } from "../../hosts/definitions.js";
import { portableName } from "../../hosts/tool-names.js";
import { quote, type Reporter } from "../problems.js";
import { type Definition, hostName, unknownKeys } from "./definition.js";
import { typoOf } from "./typos.js";

/** Warns where 1.x and 2.x read a file differently, or where both ignore something silently. */
export function warnOfSurprises(definition: Definition, report: Reporter): void {
  if (definition.kind === "context") return;
  const { data, lineOf, repaired } = definition.frontmatter;
  for (const line of repaired) {
    const cause =
      "OpenCode 1.x copes with this unquoted colon once, and loses all of the frontmatter on a second load.";
    report.warn(`${cause} Quote the value.`, line);
  }
  if (definition.kind !== "skill" && typeof data.model === "string" && !data.model.includes("/")) {
    report.warn("OpenCode 2.x can drop a file whose `model` names no provider. Write provider/model.", lineOf("model"));
  }
  warnOfNames(definition, report);
  warnOfPermissions(definition, report);
  for (const key of unknownKeys(definition)) {
    const message = `OpenCode 1.x sends the unknown key \`${key}\` to the model's provider, and 2.x does not.`;
    report.warn(`${message} Remove it, or put it under \`options:\` if the provider should get it.`, lineOf(key));
  }
  for (const key of ["permission", "permissions"].filter((name) => definition.kind !== "agent" && name in data)) {
    report.warn(`OpenCode ignores \`${key}:\` in a ${definition.kind}. Give the rules to an agent.`, lineOf(key));
  }
}

function warnOfNames(definition: Definition, report: Reporter): void {
  const [first, second] = [hostName(definition, 1), hostName(definition, 2)];
  const line = definition.frontmatter.lineOf("name");
  if (first === undefined && definition.path.includes("/") && !definition.path.endsWith("/SKILL.md")) {
    report.warn("OpenCode looks for SKILL.md, in capitals. Rename this file.");
  } else if (first === undefined) {
    report.warn(`Only OpenCode 2.x loads this skill. 1.x needs ${second}/SKILL.md, with \`name: ${second}\`.`, line);
  } else if (first !== second) {
    const remedy =
      definition.kind === "skill" ? "Give the folder the same name." : "Remove `name`, or rename the file.";
    report.warn(
      `OpenCode 1.x goes by \`name\`, ${quote(first)}, and 2.x by the path, ${quote(second)}. ${remedy}`,
      line,
    );
  }
}

function warnOfPermissions({ rules }: Definition, report: Reporter): void {
  const firstLines = new Map(rules.toReversed().map(({ tool, line }) => [tool, line]));
  for (const [tool, line] of [...firstLines].reverse()) {
    const portable = portableName(tool);
    const meant = /[*?]/.test(tool) ? undefined : typoOf(tool, builtInPermissions);
    if (portable !== tool) {
      report.warn(
        `OpenCode 1.x ignores \`${tool}\`, and 2.x applies it. Write \`${portable}\`, which both apply.`,
        line,
      );
    } else if (meant) report.warn(`No built-in tool asks for \`${tool}\`. Did you mean \`${meant}\`?`, line);
  }
}
