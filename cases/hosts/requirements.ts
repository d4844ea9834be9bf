export const requirements = {
  "HOST-1":
    "Denying the shell wholly hides the tools that declare it; a selective deny hides nothing and blocks that resource.",
  "HOST-2": "A permission check carries the agent that made the call, even after the session's agent changes.",
  "HOST-3": "Allow, ask and feedback reach the caller; a rejected target never runs and is not retried.",
  "HOST-4":
    "Only what a request offers is saved; a grant covers a typed operation, yields to a deny, and can be revoked.",
  "HOST-5": "The native shell and a typed tool ask for the same external directory, and run in the same one.",
  "HOST-6": "The last matching rule wins, and a compound command is checked part by part.",
  "HOST-7": "A namespaced command runs with literal arguments, and yields to a user's command while that exists.",
  "HOST-8": "A decline or Stop ends the step, and its target never runs.",
  "HOST-9": "Context from a hook reaches every request, is not stored, survives compaction and reaches child sessions.",
  "HOST-TOOLS": "A plugin's tool and an MCP server's are offered with their schemas, and answer to one name.",
  "HOST-INPUT": "Attachments reach the model, and so do the user's replies to its questions.",
  "HOST-PORT": "A hook or an event of 1.x has the counterpart on 2.x that assay's porting advice names.",
  "HOST-TUI": "In the TUI a user can prompt, answer a permission dialog, stop, run a command, see a toast and quit.",
  "HOST-TUI-ZEN": "A new user can connect Zen in the TUI and finish a turn, and sees why a key was refused.",
  "HOST-10": "Plugins are cleaned up, config is found, text is kept and failures end in known ways.",
  "HOST-11": "A plugin's HTTPS requests can be answered, refused or left waiting, with no change to the plugin.",
  "HOST-12": "The built-in providers use a stored key at their real addresses, and refresh an expired OAuth token.",
  "HOST-13":
    "Through `opencode run`, Zen and Go list their models, keep text and calls exact, can be cancelled and leak no key.",
  "HOST-14": "A refusal by Zen or Go ends `opencode run` at once, with the service's cause and on no other provider.",
};
