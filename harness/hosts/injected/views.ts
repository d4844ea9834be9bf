import { type Any, type Fn, isFunction, isObject } from "./values.js";

/** The object with those of these methods replaced that it has, or the object itself if it has none. */
export function withMethods(object: Any, wrappers: Record<string, (fn: Fn) => Fn>): Any {
  const names = isObject(object) ? Object.keys(wrappers).filter((name) => isFunction(object[name])) : [];
  if (names.length === 0) return object;
  const wrapped = view(object, (name, value) => (names.includes(name) ? wrappers[name]?.(value) : value));
  for (const name of names) void wrapped[name];
  return wrapped;
}

/** A live view of an object, with each value mapped once. The object is not changed, and may be frozen. */
export function view(object: Any, map: (name: string, value: Any) => unknown): Any {
  if (!isObject(object)) return object;
  const mapped = new Map<string, { value: unknown; result: unknown }>();
  const get = (_: unknown, key: string | symbol): unknown => {
    const value = Reflect.get(object, key);
    if (typeof key !== "string" || key in Object.prototype) return value;
    const known = mapped.get(key);
    if (known && known.value === value) return known.result;
    const result = map(key, value);
    mapped.set(key, { value, result });
    return result;
  };
  return new Proxy(Object.create(Object.getPrototypeOf(object)), {
    get,
    set: (_, key, value) => Reflect.set(object, key, value),
    deleteProperty: (_, key) => Reflect.deleteProperty(object, key),
    has: (_, key) => key in object,
    ownKeys: () => Reflect.ownKeys(object),
    getOwnPropertyDescriptor(_, key) {
      const enumerable = Reflect.getOwnPropertyDescriptor(object, key)?.enumerable;
      return enumerable === undefined
        ? undefined
        : { enumerable, configurable: true, writable: true, value: get(_, key) };
    },
  });
}

/** Reads each value of a view, so that a function is registered even if the host never looks for it. */
export function readAll(wrapped: Any): Any {
  if (isObject(wrapped)) Object.values(wrapped);
  return wrapped;
}
