export { ClusterError, type ClusterErrorCode } from "./cluster-error.ts";
export type { RedisClusterOptions, RedisOptions } from "./options.ts";
export { redisCluster } from "./redis-directory.ts";
export { redisStore } from "./redis-store.ts";
