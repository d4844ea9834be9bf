import { callsHook } from "../../hosts/hooks.js";
import { adviseOnHooks } from "../../hosts/porting.js";
import { defineCheck } from "../../record/check.js";
import { notApplicable } from "../../record/recording.js";
import { list, quote } from "../../record/words.js";

export default defineCheck({
  name: "hooks are called",
  order: 46,
  why: "OpenCode accepts any name for a hook, so users believe in a feature or a guard that never runs.",
  expected: "the host to call every hook that the plugin registers",
  remedy:
    "Use a hook that this host calls. Events such as session.idle and permission.asked go to `event`, and a guard belongs in `tool.execute.before`.",
  needs: ["conversation"],
  judge({ plugin: { host, main } }) {
    const { trace } = main;
    // A name with a leading underscore is a helper that the plugin keeps for its own tests.
    const hooks = trace.registered.filter(({ kind, name }) => kind === "hook" && !name.startsWith("_"));
    if (hooks.length === 0) notApplicable("The plugin registers no hook.");
    const idle = [...new Set(hooks.map(({ name }) => name))].filter(
      (name) => !trace.calls.some((call) => call.name === name),
    );
    const named = (answer: string) =>
      list(idle.filter((name) => callsHook(host, name) === answer).map((name) => quote(name)));
    if (named("no"))
      return [{ observed: `OpenCode ${host} never calls the hook ${named("no")}`, remedy: adviseOnHooks(host, idle) }];
    const observed = `the hook ${named("unknown")} never ran, and no older OpenCode calls it`;
    return named("unknown")
      ? [{ observed, remedy: `Check the hook's name against the plugin API of OpenCode ${host}.`, mayBeMeant: true }]
      : [];
  },
});
