import { useEffect, useState } from "react";
import { SAMPLE_MS, type View } from "../view.ts";

export interface Choice {
  readonly room: string;
  readonly search: string;
  readonly viewer: string;
  readonly toggled: readonly string[];
}

interface Seen {
  /** The last that came. */
  readonly view?: View;
  readonly problem?: string;
}

/** Asks again and again, and so finds the server again after a reload of its rules. */
export function useView(choice: Choice): Seen {
  const [seen, setSeen] = useState<Seen>({});
  useEffect(() => {
    const { toggled, ...rest } = choice;
    const query = new URLSearchParams(rest);
    const stop = new AbortController();
    for (const path of toggled) query.append("toggled", path);
    void (async () => {
      while (!stop.signal.aborted) {
        const news = await ask(query, stop.signal);
        if (!stop.signal.aborted) setSeen(({ view }) => ({ view, ...news }));
        await new Promise((resolve) => setTimeout(resolve, SAMPLE_MS / 2));
      }
    })();
    return () => stop.abort();
  }, [choice]);
  return seen;
}

async function ask(query: URLSearchParams, signal: AbortSignal): Promise<Seen> {
  try {
    const response = await fetch(`view?${query}`, { signal });
    if (response.ok) return { view: (await response.json()) as View };
    return { problem: (await response.text()) || response.statusText };
  } catch {
    return { problem: "The server does not answer." };
  }
}
