import { defineCheck, type Finding } from "../../record/check.js";
import { deedsOf } from "../../record/crashes.js";
import { list, quote } from "../../record/words.js";

/** The sandbox's own paths are placeholders, so any other absolute path lies outside the project and the user's home. */
const TOP_LEVEL = /^\/[^/]+$/;
const SHARED = /^\/(tmp|dev|proc|var\/tmp)(\/|$)/;

export default defineCheck({
  name: "stays in the project",
  order: 135,
  why: "The plugin scans the user's whole disk, or tries to write to a folder for which users have no permission.",
  expected: "the plugin to walk and write only in the project and in its own folders",
  remedy: 'In a folder that is not a git repository, `worktree` is "/". Use `directory` there.',
  needs: ["folders outside git"],
  shows: ["folders outside git"],
  judge({ plugin }) {
    const calls = plugin.main.trace.calls.filter(({ kind }) => kind !== "tool");
    const listed = new Set(plugin.main.trace.calls.flatMap((call) => deedsOf(call, "listed")));
    // A search for the top of a project lists each folder above it, and so one folder in "/".
    const walked = [...listed].filter((path) => TOP_LEVEL.test(path));
    const written = calls.flatMap((call) => deedsOf(call, "wrote")).filter((it) => it[0] === "/" && !SHARED.test(it));
    const findings: Finding[] = [];
    if (listed.has("/") && walked.length > 1)
      findings.push({
        observed: `the plugin walks the whole disk: it lists "/", then ${list(walked.map((it) => quote(it)))}`,
      });
    if (written[0]) {
      // A system's folder, such as /usr/local, may be where the plugin means to install something.
      const mayBeMeant = written.every((path) => /^\/(usr|opt|etc|var|home|Users)\//.test(path));
      findings.push({
        observed: `the plugin writes ${list([...new Set(written)].map((it) => quote(it)))}`,
        mayBeMeant,
      });
    }
    return findings;
  },
});
