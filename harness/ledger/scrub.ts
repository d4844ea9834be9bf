import { StreamJoiner } from "./secrets.js";

export type Placeholder = readonly [string | RegExp, string];

const registries: Placeholder[] = [
  [/https?:\/\/[^\s"'\\]{1,200}?(?=(?:\/@[\w.-]+)?\/[\w.-]+\/-\/[\w.+-]+\.tgz)/g, "<registry>"],
  [/https?:\/\/(?:registry|proxy|sum)\.[\w.-]+/g, "<registry>"],
];

/** Returns the function that takes secrets, the machine's paths and the addresses of registries out of a string. */
export function scrubber(secretForms: string[], placeholders: Placeholder[]): (text: string) => string {
  const replacements: Placeholder[] = [
    ...secretForms.map((form) => [form, "<secret>"] as const),
    ...placeholders.filter(([found]) => found !== "").map(everywhere),
    ...configuredRegistries().map((address) => [address, "<registry>"] as const),
    ...registries,
  ];
  return (text) => {
    const scrubbed = replacements.reduce((rest, [found, name]) => rest.replaceAll(found, name), text);
    const split = secretForms.length > 0 && new StreamJoiner().add(scrubbed).holds(secretForms);
    return split ? "<withheld: its pieces spell a secret>" : scrubbed;
  };
}

const everywhere = ([found, name]: Placeholder): Placeholder => [
  typeof found === "string" || found.global ? found : new RegExp(found, `${found.flags}g`),
  name,
];

function configuredRegistries(): string[] {
  return ["npm_config_registry", "NPM_CONFIG_REGISTRY", "GOPROXY"]
    .flatMap((name) => process.env[name]?.split(/[,|]/) ?? [])
    .filter((address) => /^https?:\/\/./.test(address))
    .map((address) => address.replace(/\/$/, ""));
}
