/**
 * An object with only these members of `inner`, to hand to game code. A field is copied, so one that
 * changes must be a getter. No member needs `this`, so the object also works behind a proxy.
 */
export function publicFace<Public extends object>(
  inner: Public,
  members: { readonly [Name in keyof Public]-?: true },
): Public {
  const face = {} as Public;
  for (const name of Reflect.ownKeys(members) as (keyof Public)[]) {
    const own = Object.getOwnPropertyDescriptor(inner, name);
    const { get, set, value } =
      own ?? Object.getOwnPropertyDescriptor(Object.getPrototypeOf(inner), name)!;
    const described = get
      ? { get: get.bind(inner), set: set?.bind(inner), enumerable: true }
      : { value: own ? value : value.bind(inner), writable: true, enumerable: !!own };
    Object.defineProperty(face, name, { ...described, configurable: true });
  }
  return face;
}
