import { lines } from "../../hosts/features.js";
import { type Problems, quote } from "../problems.js";
import { hostName } from "./definition.js";
import type { Component } from "./load.js";

/** Refuses two components of one kind that a reference, or a host, could not tell apart. */
export function checkIdentities(components: Component[], problems: Problems): void {
  const owners = new Map<string, Component>();
  const claim = (component: Component, space: string, name: string, what: string, ...path: PropertyKey[]) => {
    const key = `${component.kind} ${space} ${name.normalize("NFC")}`;
    const owner = owners.get(key) ?? component;
    owners.set(key, owner);
    if (owner === component) return;
    const message = `Duplicate ${what} ${quote(name)}: ${owner.file} has it too. Change one of them.`;
    problems.about(component.file).error(message, component.frontmatter.lineOf(...path));
  };
  for (const component of components) claim(component, "id", component.oac.id, "id", "oac", "id");
  for (const component of components) {
    for (const alias of component.oac.aliases) claim(component, "id", alias, "id or alias", "oac", "aliases");
    for (const line of component.oac.targets.includes("opencode") ? lines : []) {
      const name = hostName(component, line);
      if (name !== undefined) claim(component, `${line}.x`, name, `name on OpenCode ${line}.x,`, "name");
    }
  }
}
