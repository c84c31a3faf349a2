export type WebrtcErrorCode = "INVALID_OPTION" | "ADDON_UNAVAILABLE" | "PORT_UNAVAILABLE";

/** Thrown by `webrtc()`. Tell errors apart by `code`. */
export class WebrtcError extends Error {
  override readonly name = "WebrtcError";
  readonly code: WebrtcErrorCode;

  constructor(code: WebrtcErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}
