/** Wraps text for the model. Nothing in the text can close this or any other of the plugin's elements. */
export function element(name: string, text: string, attributes = ""): string {
  return `<${name}${attributes}>\n${text.replace(/<(?=\/beads-)/gi, "&lt;")}\n</${name}>`;
}

/** JSON that holds no tag, and still parses to the same value. */
export function inertJson(value: unknown, indent?: number): string {
  return JSON.stringify(value, null, indent).replaceAll("<", "\\u003c");
}
