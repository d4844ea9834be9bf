export const requirements = {
  "PLG-Q-3": {
    text: "A real model keeps to its scope, reports what it does not know, recovers from breaks and respects denials.",
    optional: true,
  },
};
