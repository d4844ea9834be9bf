export { type Provider, type ProviderOptions, startProvider } from "./server.js";
export type { Step } from "./step.js";
export type * from "./types.js";
