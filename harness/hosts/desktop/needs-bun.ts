const SIGNS = [
  /\bBun is not defined|globalThis\.Bun\b/,
  /protocol 'bun:'|(package|module) 'bun[':]/,
  /(^|[\s.])\$\d* is not a function/,
];

/** Whether an error's message says that Bun, one of its modules or its shell is missing. */
export const needsBun = (message: string): boolean => SIGNS.some((sign) => sign.test(message));
