/** Leads connections to some ports of this machine to another one. Its value is JSON: `{ "<port>": <port> }`. */
export const REDIRECT_VARIABLE = "ASSAY_TRACE_REDIRECT";

/** Names, separated by commas. While one is not set, a traced plugin that reads it gets a made-up key. The host does not. */
export const MADE_UP_VARIABLE = "ASSAY_TRACE_MADE_UP";

/** The port on which a `Clock` listens. */
export const CLOCK_VARIABLE = "ASSAY_TRACE_CLOCK";

export const LOOPBACK = /^(localhost|127\.[\d.]+|0\.0\.0\.0|\[?::1\]?)$/;

export const MADE_UP_KEY = "assay-made-up-key-0123456789abcdef";
