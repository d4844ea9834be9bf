import { posix } from "node:path";
import { instantiate, matches } from "../../hosts/wildcard.js";

/** The permissions that a harmless call can try, by the names that files give them on both lines. */
export const probeTools = ["bash", "read", "edit", "glob", "grep", "skill", "task", "external_directory"] as const;
export type ProbeTool = (typeof probeTools)[number];

/** A call that asks for one permission on one resource. */
export interface ProbeCall {
  tool: ProbeTool;
  resource: string;
}

/** The name of the figure under which a case records a rule that it could not try. */
export const UNTRIED = "rule not tried";

/** A folder outside every project, which a probe names as its working directory and never reads. */
export const OUTSIDE = "/usr";

/** Calls that a pattern matches. There are none where only a call outside the project, or an invalid one, would. */
export function probesFor(tool: ProbeTool, pattern: string): ProbeCall[] {
  return examples(tool, pattern)
    .filter((resource) => matches(pattern, resource) && isUsable[tool](resource))
    .map((resource) => ({ tool, resource }));
}

/** Whether the hosts check this command line as it stands. Others are split, or not checked at all. */
export const isSimpleCommand = (command: string): boolean =>
  /^[\w./-]+( [\w@%+=:,./~-]+)*$/.test(command) &&
  !/^(cd|chdir|pushd|popd|export|unset|declare|local|readonly|typeset|if|for|while|until|case|select|function)\b/.test(
    command,
  );

function examples(tool: ProbeTool, pattern: string): string[] {
  if (tool === "external_directory") return [`${OUTSIDE}/*`];
  if (tool === "bash" && pattern.endsWith(" *"))
    return [pattern, pattern.slice(0, -2)].map((form) => instantiate(form, "probe"));
  // Folders get another name than files, so that one probe's file is never in the way of another's folder.
  const cut = pattern.lastIndexOf("/") + 1;
  return [instantiate(pattern.slice(0, cut), "probes") + instantiate(pattern.slice(cut), "probe")];
}

const isProjectPath = (path: string) =>
  path === posix.normalize(path) && !/^([/~$]|\.\.?(\/|$))|[\\\p{Cc}]|\/$/u.test(path) && path.length < 200;
const isName = (name: string) => /^\w[\w-]*$/.test(name);

const isUsable: Record<ProbeTool, (resource: string) => boolean> = {
  bash: (command) => command.trim() !== "",
  read: isProjectPath,
  edit: isProjectPath,
  glob: isProjectPath,
  grep: (pattern) => /^[\w ./-]+$/.test(pattern),
  skill: isName,
  task: (name) => name.split("/").every(isName),
  external_directory: () => true,
};
