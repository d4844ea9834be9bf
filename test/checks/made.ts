// Small recordings, made by hand.

export const request = (fields = {}) => ({
  ...{ index: 1, session: "s", purpose: "turn", dialect: "chat", model: "m", url: "http://127.0.0.1/" },
  ...{ system: [], messages: [], tools: [], headers: {}, body: {} },
  ...fields,
});

export const recordingWith = (fields = {}, main = {}) => ({
  ...{ host: "1.19.5", seen: {}, scenarios: {}, histories: [], repeats: [], events: [], madeUp: [] },
  main: {
    ...{ plugins: [], requests: [], loops: [], cutOff: [], trace: { registered: [], calls: [] } },
    parts: { agents: [], commands: [], skills: [], providers: [] },
    ...main,
  },
  ...fields,
});
