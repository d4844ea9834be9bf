import type { NotReady } from "./guard.js";

/** Tells the model why Beads cannot be used, what it must not try, and what the user can do. */
export function explainHold(verdict: NotReady): string {
  switch (verdict.result) {
    case "unavailable":
      return "`bd` is not on OpenCode's PATH. The user has to install it.";
    case "uninitialized":
      return "This project has no Beads workspace. Only the user decides to create one, with `bd init`.";
    case "unsupported":
      return (
        `The installed bd is ${verdict.version}, and oc-beads needs ${verdict.minimum} or newer. ` +
        "Tell the user to upgrade bd, or to lower the plugin option `minimumBd`."
      );
    case "probe-failed":
      return (
        `\`${verdict.probe}\` failed, so it is not known whether the store is safe to open. Report the error to the ` +
        `user. Do not run \`bd prime\` or \`bd where\` instead: both can open the store.\n${verdict.detail}`
      );
    case "no-store":
      return (
        "This Beads workspace has no local store yet, as in a fresh clone. Run no `bd` command: it would create an " +
        "empty store and block the real one. Tell the user to run `bd bootstrap` and then `bd ready`."
      );
    case "migration-pending":
      return (
        `The store was last opened by ${verdict.marker ? `bd ${verdict.marker}` : "an unknown version of bd"}, and ` +
        `the installed bd is ${verdict.version}. Run no \`bd\` command: even a read can migrate the store for good. ` +
        "Tell the user to back up `.beads` and run `bd migrate schema`, or to set the plugin option `autoMigrate`."
      );
  }
}
