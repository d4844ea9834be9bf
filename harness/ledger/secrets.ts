/** A shorter value, such as the "none" that a local server takes, turns up in ordinary text by chance. */
const SHORTEST_SECRET = 6;

/** Whether a variable, a header or a setting has the name of a secret. `KEYBOARD` and `TOKEN_FILE` do not. */
export const isSecretName = (name: string): boolean =>
  /keys?(?![a-z])|token(?!i[sz])|secret|passw|credential/i.test(name) && !/[_-](path|file|dir)$/i.test(name);

/** The values of the variables that are named like a secret, and of those in `names`. */
export function secretsInEnvironment(names: (string | undefined)[] = []): string[] {
  return Object.entries(process.env).flatMap(([name, value = ""]) =>
    value && (names.includes(name) || (isSecretName(name) && value.length >= 16)) ? value : [],
  );
}

/** Every spelling of the secrets that is looked for, longest first. */
export function secretForms(secrets: string[]): string[] {
  const forms = secrets
    .filter((secret) => secret.length >= SHORTEST_SECRET)
    .flatMap((secret) => [secret, ...base64Forms(secret)])
    .flatMap((form) => [form, ...urlForms(form), ...jsonForms(form), ...jsonForms(form).map(escapeJson)]);
  return [...new Set(forms)].sort((a, b) => b.length - a.length);
}

/**
 * Rejoins what a stream sent in pieces: the strings found under one key in successive JSON documents, which stand
 * alone or in the `data:` lines of server-sent events.
 */
export class StreamJoiner {
  readonly #joined = new Map<string, string>();

  add(text: string): this {
    for (const line of text.split("\n")) {
      const payload = line.replace(/^data: ?/, "");
      if (!this.#addJson(payload)) this.#extend(payload === line ? "other lines" : "data", payload.trimEnd());
    }
    return this;
  }

  holds(forms: string[]): boolean {
    return [...this.#joined.values()].some((text) => forms.some((form) => text.includes(form)));
  }

  #addJson(text: string): boolean {
    // Most lines are prose, and an exception for each would cost more than all the rest.
    if (!/^[{["].*[}\]"]\s*$/s.test(text)) return false;
    try {
      JSON.parse(text, (key, value) => (typeof value === "string" ? this.#extend(key, value) : value));
      return true;
    } catch {
      return false;
    }
  }

  #extend(key: string, piece: string): void {
    this.#joined.set(key, (this.#joined.get(key) ?? "") + piece);
  }
}

// Inside longer base64 a secret can start at any of three offsets. Only the characters that it alone decides are kept.
function base64Forms(secret: string): string[] {
  return (["base64", "base64url"] as const).flatMap((encoding) => [
    Buffer.from(secret).toString(encoding),
    ...[0, 1, 2].map((offset) => {
      const bytes = Buffer.from(" ".repeat(offset) + secret);
      return bytes.toString(encoding).slice(Math.ceil((offset * 4) / 3), Math.floor((bytes.length * 4) / 3));
    }),
  ]);
}

function urlForms(secret: string): string[] {
  const forms = [
    encodeURIComponent(secret),
    encodeURI(secret),
    new URLSearchParams({ "": secret }).toString().slice(1),
  ];
  return [...forms, ...forms.map((form) => form.replace(/%[0-9A-F]{2}/g, (code) => code.toLowerCase()))];
}

// Encoders differ in what they escape: PHP adds slashes, Python all but ASCII, Go and .NET what HTML reserves.
function jsonForms(secret: string): string[] {
  const plain = escapeJson(secret);
  const coded = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const forms = [/[^ -~]/g, /[<>&]/g, /[<>&'+=]/g].map((escaped) => plain.replace(escaped, coded));
  return [plain, plain.replaceAll("/", "\\/"), ...forms, secret.replace(/./gs, coded)];
}

const escapeJson = (text: string) => JSON.stringify(text).slice(1, -1);
