export { ClusterError, type ClusterErrorCode } from "./cluster-error.ts";
export type { RedisClusterOptions } from "./options.ts";
export { redisCluster } from "./redis-directory.ts";
