/** Go's settings that make bd collect garbage only near 1 GiB. Most calls end long before that. */
export const COLLECTOR: Record<string, string> = { GOGC: "off", GOMEMLIMIT: "1GiB" };
