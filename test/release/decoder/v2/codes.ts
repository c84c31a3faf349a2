// "Codes" in docs/protocol.md.
const ESCAPE_ZEROS = 8;

export function code(bits, order, note) {
  if (order > 22) throw new Error(`There is no code of order ${order}.`);
  let zeros = 0;
  while (zeros < ESCAPE_ZEROS && !bits.bit()) zeros++;
  if (zeros < ESCAPE_ZEROS) return (2 ** zeros - 1) * 2 ** order + bits.uint(zeros + order);
  note?.("escape");
  return bits.varUint();
}

export function signed(bits, order, note) {
  const folded = code(bits, order, note);
  return folded % 2 === 0 ? folded / 2 : -(folded + 1) / 2;
}
