import { createPrivateKey, X509Certificate } from "node:crypto";
import { readFile } from "node:fs/promises";
import type { ConnectionOptions } from "node:tls";
import { codeOf, CommandError } from "../command-error.ts";
import type { ServeFlags } from "./flags.ts";

type KeyPair = { cert: string; key: string };

const parseCertificate = (text: string): X509Certificate => new X509Certificate(text);

export function readTls({ tlsCert, tlsKey }: ServeFlags): Promise<KeyPair | undefined> {
  return readKeyPair("--tls", tlsCert, tlsKey);
}

export async function readRedisTls(flags: ServeFlags): Promise<ConnectionOptions | undefined> {
  const pair = await readKeyPair("--redis", flags.redisCert, flags.redisKey);
  if (flags.redisCa === undefined) return pair;
  const [ca] = await readPem("--redis-ca", flags.redisCa, "certificate", parseCertificate);
  return { ...pair, ca };
}

/** Checks both files first, since OpenSSL's own refusals name neither. */
async function readKeyPair(
  prefix: string,
  certFile: string | undefined,
  keyFile: string | undefined,
): Promise<KeyPair | undefined> {
  if (certFile === undefined || keyFile === undefined) return undefined;
  const [cert, parsed] = await readPem(`${prefix}-cert`, certFile, "certificate", parseCertificate);
  const keyKind = "private key without a passphrase";
  const [key, privateKey] = await readPem(`${prefix}-key`, keyFile, keyKind, createPrivateKey);
  if (parsed.checkPrivateKey(privateKey)) return { cert, key };
  throw new CommandError(`${prefix}-key: ${keyFile} is not the key of ${certFile}.`);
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
