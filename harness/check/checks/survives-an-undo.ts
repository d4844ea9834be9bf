import { defineCheck } from "../../record/check.js";
import { judgePair, without } from "../../record/pairs.js";
export default defineCheck({
  name: "survives an undo",
  order: 116,
  why: "Users undo a turn to take it back, and the plugin goes on as if it had stayed.",
  expected: "an undone turn to leave no trace in the session",
  remedy:
    "Work out a session's state from the messages that it has now, and forget whatever came from a message that was undone.",
  mayBeDeliberate: true,
  needs: ["pairs of histories"],
  shows: ["an undo"],
  control(history) {
    const { actions } = history;
    const isUndo = (at: number) => actions[at]?.kind === "undo" && actions[at - 1]?.kind === "prompt";
    // A command need not leave a turn that could be undone.
    if (actions.some(({ kind }, at) => kind === "undo" && !isUndo(at))) return undefined;
    const isRedone = (at: number) => actions[at + 1]?.kind === "redo";
    return without(history, ({ kind }, at) => kind === "redo" || isUndo(at) || (isUndo(at + 1) && !isRedone(at + 1)));
  },
  // What a turn did outside the session, such as a saved note, may stay. So may what the plugin then says of it.
  judgeHistory: (played, controls) =>
    judgePair(played, controls, "an undo", ({ isBreak, kind, before, change }) =>
      kind === "text" ? isBreak && change !== "added" && before !== undefined : isBreak,
    ),
});
