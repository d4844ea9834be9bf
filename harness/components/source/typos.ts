/** The known word that `word` is a typo of: another case, or one letter added, dropped, changed or swapped. */
export function typoOf(word: string, known: readonly string[]): string | undefined {
  if (known.includes(word)) return undefined;
  return known.find((candidate) => oneEditApart(word.toLowerCase(), candidate));
}

function oneEditApart(a: string, b: string): boolean {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at += 1;
  const sameAfter = (skipA: number, skipB: number) => a.slice(at + skipA) === b.slice(at + skipB);
  const swapped = a[at] === b[at + 1] && a[at + 1] === b[at] && sameAfter(2, 2);
  return swapped || sameAfter(1, 1) || sameAfter(1, 0) || sameAfter(0, 1);
}
