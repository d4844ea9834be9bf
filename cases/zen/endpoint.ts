/** The live endpoint's model as the host names it, if the endpoint has a path of Zen or Go. */
export function liveModel({ ASSAY_LIVE_URL: url = "", ASSAY_LIVE_MODEL: name } = process.env): string | null {
  const [isZen, go] = /\/(?:zen|inference)(\/go)?\//.exec(url) ?? [];
  return isZen ? `${go ? "opencode-go" : "opencode"}/${name}` : null;
}

export const requirements = {
  "ZEN-1": { text: "The journeys of HOST-13 hold against the real Zen or Go.", optional: true },
};
