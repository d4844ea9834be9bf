/** Once no plugin can be left out, this many smaller sets are tried for another cause that takes fewer. */
const MOST_EXTRA_TRIES = 15;

/**
 * The fewest of `plugins`, in their order, for which `fails` holds. It must hold for all of them and for none alone,
 * unless `least` is 1. No plugin can be left out of the answer, and no set is tried twice.
 */
export async function fewestThatFail<Plugin>(
  plugins: Plugin[],
  fails: (set: Plugin[]) => Promise<boolean>,
  least = 2,
): Promise<Plugin[]> {
  const known = new Map<string, boolean>();
  const isFailing = async (places: number[]): Promise<boolean> => {
    const key = places.toSorted((a, b) => a - b).join();
    if (!known.has(key)) known.set(key, places.length >= least && (await fails(at(places))));
    return known.get(key) as boolean;
  };
  const at = (places: number[]) => plugins.filter((_, place) => places.includes(place));
  const all = [...plugins.keys()];
  let kept = all;
  // Large groups are left out first, so that two among twenty are found in about a dozen tries.
  for (let size = Math.ceil(kept.length / 2); size >= 1; ) {
    const before = kept.length;
    for (let start = 0; start < kept.length; ) {
      const rest = kept.toSpliced(start, size);
      if (await isFailing(rest)) kept = rest;
      else start += size;
    }
    if (size > 1 || kept.length === before) size = Math.floor(size / 2);
  }
  let tries = 0;
  for (let size = least; size < kept.length; size++) {
    for (const places of combinations(all, size)) {
      if (++tries > MOST_EXTRA_TRIES) return at(kept);
      if (await isFailing(places)) return at(places);
    }
  }
  return at(kept);
}

function* combinations(items: number[], size: number): Generator<number[]> {
  if (size === 0) return yield [];
  for (const [index, first] of items.entries()) {
    for (const rest of combinations(items.slice(index + 1), size - 1)) yield [first, ...rest];
  }
}
