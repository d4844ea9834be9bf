import type { FollowEffect } from "./tracer.js";
import type { Any } from "./values.js";

/** Follows Effects with the plugin's own copy of the library. Gives nothing where the plugin has bundled it. */
export async function loadEffect(load: (name: string) => Promise<Any>): Promise<FollowEffect | undefined> {
  const modules = await Promise.all([load("effect/Effect"), load("effect/Cause")]).catch(() => undefined);
  if (!modules) return undefined;
  const [Effect, Cause] = modules;
  return (effect, returned, threw) =>
    Effect.onExit(effect, (exit: Any) =>
      Effect.sync(() => void (exit._tag === "Success" ? returned(exit.value) : threw(Cause.squash(exit.cause)))),
    );
}
