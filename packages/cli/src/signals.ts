/** A supervisor's request to stop. Windows has no SIGTERM, and sends SIGBREAK. */
export const TERMINATE: readonly NodeJS.Signals[] = ["SIGTERM", "SIGBREAK"];

export const STOP_SIGNALS: readonly NodeJS.Signals[] = ["SIGINT", ...TERMINATE];
