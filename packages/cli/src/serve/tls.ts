import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { ListenOptions } from "@rask/server";
import { codeOf, CommandError } from "../command-error.ts";
import type { ServeFlags } from "./flags.ts";

/** Checks both files first, since OpenSSL's own refusals name neither. */
export async function readTls({ tlsCert, tlsKey }: ServeFlags): Promise<ListenOptions["tls"]> {
  if (tlsCert === undefined || tlsKey === undefined) return undefined;
  const [cert, certificate] = await readPem("--tls-cert", tlsCert, "certificate", (text) => {
    return new X509Certificate(text);
  });
  const keyKind = "private key without a passphrase";
  const [key, privateKey] = await readPem("--tls-key", tlsKey, keyKind, createPrivateKey);
  if (certificate.checkPrivateKey(privateKey)) return { cert, key };
  throw new CommandError(`--tls-key: ${tlsKey} is not the key of ${tlsCert}.`);
}

async function readPem<Parsed>(
  flag: string,
  file: string,
  kind: string,
  parse: (text: string) => Parsed,
): Promise<[text: string, parsed: Parsed]> {
  const text = await readFile(file, "utf8").catch((error: unknown) => {
    const code = codeOf(error);
    const problem =
      code === "ENOENT" ? `there is no file ${file}` : `cannot read ${file} (${code})`;
    throw new CommandError(`${flag}: ${problem}.`);
  });
  try {
    return [text, parse(text)];
  } catch {
    throw new CommandError(`${flag}: ${file} holds no PEM ${kind}.`);
  }
}
