export { BUILT_IN } from "./network/built-in.js";
export { type Listener, Network } from "./network/network.js";
export { type Ending, MOST_TRAFFIC, type Service, Services, type Traffic } from "./network/services.js";
export { type LiveModel, type RecordedReply, recordedModel, relayedModel } from "./relay/live.js";
export { type Relay, type RelayOptions, startRelay } from "./relay/server.js";
export type { Endpoint, Fatal } from "./relay/upstream.js";
export { type Provider, type ProviderOptions, startProvider } from "./server.js";
export type { Step } from "./step.js";
export type * from "./types.js";
