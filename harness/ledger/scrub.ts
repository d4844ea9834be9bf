import { StreamJoiner, secretForms, shortForms, wordPattern } from "./secrets.js";

export type Placeholder = readonly [string | RegExp, string];

export const SECRET = "<secret>";
/** Stands for `SECRET` while secrets are looked for, since "secret" may be one. It is a noncharacter of Unicode. */
const MARK = "\ufdd0";

const registries: Placeholder[] = [
  [/https?:\/\/[^\s"'\\]{1,200}?(?=(?:\/@[\w.-]+)?\/[\w.-]+\/-\/[\w.+-]+\.tgz)/g, "<registry>"],
  [/https?:\/\/(?:registry|proxy|sum)\.[\w.-]+/g, "<registry>"],
];

/** Returns the function that takes secrets, the machine's paths and the addresses of registries out of a string. */
export function scrubber(secrets: string[], placeholders: Placeholder[]): (text: string) => string {
  const forms = secretForms(secrets);
  const replacements: Placeholder[] = [
    [SECRET, MARK],
    ...forms.map((form) => [form, MARK] as const),
    ...placeholders.filter(([found]) => found !== "").map(everywhere),
    ...configuredRegistries().map((address) => [address, "<registry>"] as const),
    ...registries,
    // Last, so that a short secret that is also a word of a path does not keep that path from being replaced.
    [wordPattern(shortForms(secrets)), MARK],
  ];
  return (text) => {
    const scrubbed = replacements.reduce((rest, [found, name]) => rest.replaceAll(found, name), text);
    const split = forms.length > 0 && new StreamJoiner().add(scrubbed).holds(forms);
    return split ? "<withheld: its pieces spell a secret>" : scrubbed.replaceAll(MARK, SECRET);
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
