/**
 * One call of a store, in one atomic step. The keys are a room's save and this server's lease, and the
 * arguments are the call, the call's number, and the call's own. A save's `holder` is the
 * key of a lease, or empty once it has been released.
 */
export const STORE_SCRIPT = `
local SAVE, me, call = KEYS[1], KEYS[2], redis.call
local action, number = ARGV[1], tonumber(ARGV[2])
if action == 'renew' then
  call('HSET', me, 'alive', 1)
  return call('PEXPIRE', me, ARGV[3])
end
if action == 'leave' then return call('DEL', me) end

local holder, lastNumber = unpack(call('HMGET', SAVE, 'holder', 'number'))
-- A call that timed out can still arrive, after a later one.
if holder == me and tonumber(lastNumber) > number then return 0 end

if action == 'take' then
  if not holder then return false end
  if holder ~= me and holder ~= '' and ARGV[3] ~= 'force' and call('EXISTS', holder) == 1 then return 0 end
  call('HSET', SAVE, 'holder', me, 'number', number)
  return call('HGET', SAVE, 'bytes')
end

if holder and holder ~= me then return 0 end
if action == 'write' then
  call('HSET', SAVE, 'holder', me, 'number', number, 'bytes', ARGV[4])
  if ARGV[3] == 'Infinity' then call('PERSIST', SAVE) else call('PEXPIRE', SAVE, ARGV[3]) end
elseif action == 'remove' then
  call('DEL', SAVE)
elseif holder then
  call('HSET', SAVE, 'holder', '')
end
return 1
`;
