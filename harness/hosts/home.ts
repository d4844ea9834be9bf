const HOSTS_OWN = [
  /^\.(npm|bun)$|^\.cache\/(fff|\.bun)/,
  /^\.cache\/opencode\/(packages|npm|bin|models\.json)$/,
  /^\.local\/share\/opencode\/(opencode\.db.*|log|snapshot|tool-output|repos|shell|worktree|storage\/(session_diff|migration))$/,
  /^\.local\/state\/opencode$/,
  /^\.config\/opencode\/node_modules$/,
];

/** Whether a path under the home folder is one that the host writes as it works. */
export const isHostsOwn = (path: string): boolean => HOSTS_OWN.some((pattern) => pattern.test(path));
