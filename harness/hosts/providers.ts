/** An entry of the host's credential store. */
export type Credential = string | OAuthTokens;

export interface OAuthTokens {
  access: string;
  refresh: string;
  /** In milliseconds since 1970. A time in the past has the host refresh the token. */
  expires: number;
  accountId?: string;
  /** The `id` of the sign-in method that the tokens came from. 2.x stores it; the default is ChatGPT's, or the provider's first. */
  method?: string;
}

export interface SignInMethod {
  provider: string;
  /** As the host names it. 1.x only numbers a provider's methods. */
  id: string;
  label: string;
  /** `other` runs a command or another program of the user's. */
  type: "key" | "oauth" | "other";
  /** What it asks the user first. `choices` are the values of a list. */
  inputs: { key: string; choices?: string[] }[];
}

/** An OAuth sign-in that waits for the user. */
export interface Authorization {
  url: string;
  instructions: string;
  /** Whether the user has to paste a code. Otherwise the method learns of the result by itself. */
  needsCode: boolean;
  /** Returns once the host has stored the result, and throws if the method failed. */
  complete(code?: string): Promise<void>;
}

/** The model providers of one project, and the host's credential store, which all its projects share. */
export interface Providers {
  /** Of the providers that can be used, as `provider/name`. */
  models(): Promise<string[]>;
  /** The ids of all that the host knows, with or without a credential. */
  ids(): Promise<string[]>;
  store(provider: string, credential: Credential): Promise<void>;
  stored(): Promise<Record<string, Credential>>;
  signInMethods(): Promise<SignInMethod[]>;
  signInWithKey(method: SignInMethod, key: string, inputs: Record<string, string>): Promise<void>;
  authorize(method: SignInMethod, inputs: Record<string, string>): Promise<Authorization>;
  /** Whether a project that is open has to be loaded again before it uses a new credential. */
  needsReload: boolean;
}
