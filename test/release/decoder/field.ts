/** The fields of a definition as the plain objects that the fingerprint is made of. */
export const field = {
  bool: () => ({ kind: "bool" }),
  uint: (bits) => ({ kind: "uint", bits }),
  int: (bits) => ({ kind: "int", bits }),
  float32: () => ({ kind: "float32" }),
  fixed: ({ min, max, step }) => ({ kind: "fixed", min, max, step }),
  angle: (bits = 12) => ({ kind: "angle", bits }),
  enum: (names) => ({ kind: "enum", names }),
  string: ({ maxBytes }) => ({ kind: "string", maxBytes }),
  bytes: ({ maxBytes }) => ({ kind: "bytes", maxBytes }),
  list: (item, { maxLength }) => ({ kind: "list", item, maxLength }),
  ref: () => ({ kind: "ref" }),
  private: (inner) => ({ ...inner, private: true }),
};
