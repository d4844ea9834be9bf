/** Each hook or event of 1.x, and what 2.x has in its place. A unit test holds assay's porting advice to these. */
export const HOOKS = {
  "chat.message": "session.prompt",
  "chat.params": "session.context",
  "chat.headers": "session.model.request",
  "shell.env": "shell.create.before",
  "tool.execute.before": "tool.execute.before",
  "tool.execute.after": "tool.execute.after",
  "experimental.chat.messages.transform": "session.context",
  "experimental.chat.system.transform": "session.context",
  "experimental.session.compacting": "session.compaction",
};

export const EVENTS = {
  "session.created": "session.created",
  "session.idle": "session.execution.succeeded",
  "session.status": "session.execution.started",
  "session.error": "session.execution.failed",
  "session.compacted": "session.compaction.ended",
  "message.updated": "session.step.ended",
  "permission.asked": "permission.asked",
  "permission.replied": "permission.replied",
  "session.deleted": "session.deleted",
};
