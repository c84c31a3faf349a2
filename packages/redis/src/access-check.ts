/**
 * Runs each command of the script once, on a key that it leaves empty, since a right that is
 * missing would otherwise show only in the middle of some later report. Gives the commands that
 * failed, each with its error.
 */
export const ACCESS_CHECK = `
local key, failed = ARGV[1] .. 'rooms:check', {}
for _, command in ipairs({
  {'TIME'}, {'EXISTS', key, ARGV[1] .. 'owners'},
  {'ZADD', key, 'XX', 0, ''}, {'ZREM', key, ''}, {'ZREMRANGEBYSCORE', key, 0, 0}, {'ZSCORE', key, ''},
  {'ZCOUNT', key, 0, 0}, {'ZRANGE', key, 0, 0}, {'ZRANGEBYSCORE', key, 0, 0},
  {'HGET', key, ''}, {'HMGET', key, ''}, {'HEXISTS', key, ''}, {'HKEYS', key}, {'HVALS', key},
  {'HLEN', key}, {'HSET', key, '', ''}, {'HDEL', key, ''}, {'PEXPIRE', key, 0}, {'DEL', key},
}) do
  local reply = redis.pcall(unpack(command))
  if type(reply) == 'table' and reply.err then table.insert(failed, {command[1], reply.err}) end
end
return failed
`;

export type FailedCommand = [command: string, error: string];

/** Redis words these differently in a script and outside, and from version to version. */
const FORBIDDEN_CHANNEL = /^NOPERM.* access .*channel/;
const FORBIDDEN_KEY = /can't access|permissions to access|non local key|undeclared key/i;
const FORBIDDEN_COMMAND = /^NOPERM|ACL failure|can't run this command|unknown (redis )?command/i;

/** What the user lacks, in our own words. Undefined if these errors may pass, as `OOM` does. */
export function missingRights(failed: FailedCommand[]): string | undefined {
  if (failed.some(([, error]) => FORBIDDEN_CHANNEL.test(error))) {
    return "does not let this user use the channels that start with keyPrefix";
  }
  if (failed.some(([, error]) => FORBIDDEN_KEY.test(error))) {
    return "does not let the script use the keys that start with keyPrefix";
  }
  const commands = failed.filter(([, error]) => FORBIDDEN_COMMAND.test(error));
  if (commands.length === 0) return undefined;
  return `does not let this user run ${commands.map(([command]) => command).join(", ")}`;
}
