/** For `catch`: gives undefined for an error with one of these codes, and throws any other. */
export const unless =
  (...codes: string[]) =>
  (error: NodeJS.ErrnoException): undefined => {
    if (!codes.includes(error.code!)) throw error;
    return undefined;
  };
