import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { WebSocket as Ws } from "ws";
import { requireProgram } from "./requirements.ts";

/** A new self-signed certificate for 127.0.0.1, and a WebSocket class that trusts only it. */
export function loopbackCertificate(context) {
  const openssl = requireProgram(context, "OPENSSL", "openssl");
  const folder = mkdtempSync(join(tmpdir(), "rask-tls-"));
  context.onTestFinished(() => rmSync(folder, { recursive: true }));
  const [certFile, keyFile] = [join(folder, "cert.pem"), join(folder, "key.pem")];
  const request =
    "req -x509 -nodes -days 1 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 " +
    "-subj /CN=loopback -addext subjectAltName=IP:127.0.0.1";
  execFileSync(openssl, [...request.split(" "), "-out", certFile, "-keyout", keyFile], {
    stdio: "pipe",
  });
  const [cert, key] = [readFileSync(certFile), readFileSync(keyFile)];
  class WebSocket extends Ws {
    constructor(url, protocols) {
      super(url, protocols, { ca: cert });
    }
  }
  return { certFile, keyFile, cert, key, WebSocket };
}
