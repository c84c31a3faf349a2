import { RaskError } from "@rask/connection";

/** A directory's answer. Its own errors may name hosts, so a client gets one that does not. */
export async function answerTo<Answer>(question: Promise<Answer>): Promise<Answer> {
  try {
    return await question;
  } catch (cause) {
    const message = "The room directory is out of reach. Running games go on; try again soon.";
    throw new RaskError("DIRECTORY_UNAVAILABLE", message, { cause });
  }
}
