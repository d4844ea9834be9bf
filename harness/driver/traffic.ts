import type { Ending, Traffic } from "../../providers/index.js";
import type { CaseEvent } from "../ledger/events.js";
import { isSecretName, secretForms } from "../ledger/secrets.js";

const REDACTED = "<redacted>";
const AUTHORIZES = /^(authorization|cookie|code_verifier|signature|sig|auth|x-auth|jwt|bearer)$/i;
const isSecret = (name: string): boolean => isSecretName(name) || AUTHORIZES.test(name);

// A string of JSON, and a field of a form or a query.
const FIELDS = [/"([\w.-]{1,64})"\s{0,8}:\s{0,8}"([^"]*)"/g, /(?:^|[?&])([\w.-]{1,64})=([^&#\s]*)/g];

/** A request as the ledger keeps it: without the value of any header or field that is named like a secret. */
export function trafficEvent(
  { method, url, headers, body, status }: Traffic,
  ending: Ending,
  response: string,
): CaseEvent {
  const secrets = Object.entries(headers).flatMap(([name, value]) => (isSecret(name) ? withoutScheme(value) : []));
  // A service often quotes the key that it refuses.
  const forms = secretForms(secrets);
  const redact = (text: string): string =>
    forms.reduce((rest, form) => rest.replaceAll(form, REDACTED), FIELDS.reduce(redactFields, text));
  const lines = Object.entries(headers).map(
    ([name, value]) => `${name}: ${isSecret(name) ? value.replace(withoutScheme(value), REDACTED) : redact(value)}`,
  );
  return {
    kind: "traffic",
    method,
    url: redact(url),
    headers: lines.sort().join("\n"),
    body: redact(body),
    status,
    ending,
    response: redact(response),
  };
}

const withoutScheme = (value: string): string => value.replace(/^(Bearer|Basic|Token) /i, "");

const redactFields = (text: string, field: RegExp): string =>
  text.replace(field, (whole, name: string, value: string) => {
    if (!value || !isSecret(name)) return whole;
    const at = whole.lastIndexOf(value);
    return whole.slice(0, at) + REDACTED + whole.slice(at + value.length);
  });
