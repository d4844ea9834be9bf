/** The first `major.minor.patch` in a text, without any suffix. */
export function findVersion(text: string): string | undefined {
  return /(?<!\d)\d+\.\d+\.\d+/.exec(text)?.[0];
}

export function isOlder(version: string, than: string): boolean {
  const others = than.split(".").map(Number);
  const differences = version.split(".").map((part, index) => Number(part) - (others[index] ?? 0));
  return (differences.find((difference) => difference !== 0) ?? 0) < 0;
}
