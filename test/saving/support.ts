import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { redisStore } from "@rask/redis";
import { folderStore } from "@rask/server";
import { startRedis } from "../support/redis.ts";

export async function tempFolder(context) {
  const folder = await mkdtemp(join(tmpdir(), "rask-saves-"));
  context.onTestFinished(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  return folder;
}

/** Each gives a function that makes one more server's store, all in the same place. */
export const PLACES = {
  async folderStore(context) {
    const folder = join(await tempFolder(context), "saves");
    return Object.assign((options) => folderStore(folder, options), { folder });
  },
  async redisStore(context) {
    const redis = await startRedis(context);
    return Object.assign((options) => redisStore({ url: redis.url, ...options }), { redis });
  },
};
