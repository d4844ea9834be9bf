import { defineWarning } from "../../record/check.js";

export default defineWarning(({ plugin: { session } }) =>
  session && session.played < session.actions
    ? [`Only ${session.played} of the ${session.actions} actions of the user's session could be played.`]
    : [],
);
