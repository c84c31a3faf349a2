import { isIPv6 } from "node:net";

/** What counts as one address. With IPv6 one machine can use any address of its /64 network. */
export function addressKey(address: string): string {
  if (!isIPv6(address)) return address;
  if (address.includes(".")) return address.slice(address.lastIndexOf(":") + 1);
  const [head, tail = []] = address.split("::").map((half) => half.match(/\w+/g) ?? []);
  const zeros = new Array<string>(Math.max(0, 8 - head!.length - tail.length)).fill("0");
  const network = [...head!, ...zeros, ...tail].slice(0, 4);
  return network.map((group) => parseInt(group, 16)).join(":");
}
