import { OFFERS } from "./offers-script.ts";
import type { IndexChange, SeatQuery } from "./seat-index.ts";

/** What a server knows of its last report. It tells the script whether Redis has lost anything. */
export interface Standing {
  /** Changes whenever the directory may have lost data or been out of everyone's reach. */
  generation: string;
  /** The number of the last report that Redis confirmed. */
  confirmed: number;
  /** When this process first registered, by Redis's clock. Of two with one URL, the later wins. */
  since: number;
  /** The URLs of the live servers. Only a full report needs them. */
  peers: string[];
  /** A reply has the URLs only if this hash of them is out of date. */
  peersHash: string;
}

export type Question =
  ["claim" | "find", name: string] | ["list"] | ["offers", SeatQuery] | ["instance", url: string];

/** Names and records are JSON texts that the script only stores and compares. */
export interface Report extends Standing {
  /** `full` lists all of the server's rooms, `changes` only those that changed. */
  kind: "full" | "changes" | "leave" | "replaced";
  number: number;
  instance: string;
  url: string;
  keyPrefix: string;
  leaseMs: number;
  heartbeatMs: number;
  draining: boolean;
  players: number;
  /** A room without a record is released. */
  rooms: [name: string, record?: string][];
  index: IndexChange[];
  /** False while changes to the index wait for a later report. */
  indexed: boolean;
  questions: Question[];
}

export type Answer =
  | ["place", url: string]
  | ["instance", instance: string]
  | ["rooms", [url: string, records: string[]][]]
  | ["none" | "recovering" | "no-server"];

export type Reply =
  | ["left" | "needs-full"]
  | ["replaced", displaced: string[]]
  | [
      "ok",
      displaced: string[],
      answers: Answer[],
      generation: string,
      since: number,
      peers: string[] | null,
      peersHash: string,
      settlesInMs: number,
    ];

/** Takes one `Report` and gives one `Reply`, in one atomic step. The README lists the keys. */
export const SCRIPT = `
local report = cjson.decode(ARGV[1])
local me, call = report.url, redis.call
local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)

local function key(kind, url) return report.keyPrefix .. kind .. (url and ':' .. url or '') end
local LEASES, OWNERS, AWAITED, GENERATION = key('leases'), key('owners'), key('awaited'), key('generation')

local function release(url, name)
  if call('HGET', OWNERS, name) == url then call('HDEL', OWNERS, name) end
  call('HDEL', key('rooms', url), name)
  call('ZREM', key('claims', url), name)
end

local function releaseRooms(url)
  for _, name in ipairs(call('HKEYS', key('rooms', url))) do release(url, name) end
  call('DEL', key('rooms:free', url))
end

local function releaseClaims(url, upTo)
  for _, name in ipairs(call('ZRANGEBYSCORE', key('claims', url), '-inf', upTo)) do release(url, name) end
end

local function remove(url)
  releaseRooms(url)
  releaseClaims(url, '+inf')
  call('DEL', key('server', url))
  call('ZREM', LEASES, url)
end

for _, url in ipairs(call('ZRANGEBYSCORE', LEASES, '-inf', now)) do remove(url) end

local instance, since, number, registeredIn =
  unpack(call('HMGET', key('server', me), 'instance', 'since', 'number', 'generation'))
local known = instance == report.instance
since, number = tonumber(since) or 0, tonumber(number) or 0

if report.kind == 'leave' then
  if known then remove(me) end
  return {'left'}
end

local displaced = {}
if report.kind == 'replaced' or (not known and report.since > 0 and since > report.since) then
  for _, room in ipairs(report.rooms) do
    if room[2] and call('HEXISTS', OWNERS, room[1]) == 1 then table.insert(displaced, room[1]) end
  end
  return {'replaced', displaced}
end

-- A report that timed out can still arrive, after a later one.
if known and number > report.number then return {'needs-full'} end

-- The generation is gone if Redis is empty or heard nobody for half a lease. A report that was
-- confirmed and is now unknown means a restart from an old snapshot.
local generation, began = unpack(call('HMGET', GENERATION, 'id', 'began'))
if not generation or (known and generation == report.generation and number < report.confirmed) then
  generation, began = report.instance .. ':' .. report.number, now
  call('HSET', GENERATION, 'id', generation, 'began', began)
end
call('PEXPIRE', GENERATION, math.floor(report.leaseMs / 2))

-- Servers that this one remembers may have rooms that Redis does not know. They get a lease to return.
if report.generation ~= generation then
  for _, url in ipairs(report.peers) do
    if call('HGET', key('server', url), 'generation') ~= generation then
      call('ZADD', AWAITED, began + report.leaseMs, url)
    end
  end
end

if report.kind == 'full' then
  if known then releaseRooms(me) else remove(me) end
  if not known then since = report.since > 0 and report.since or math.max(now, since + 1) end
  call('ZREM', AWAITED, me)
elseif not known or registeredIn ~= generation or number ~= report.confirmed then
  return {'needs-full'}
end

call('ZADD', LEASES, now + report.leaseMs, me)
call('HSET', key('server', me), 'instance', report.instance, 'since', since, 'number', report.number,
  'generation', generation, 'players', report.players, 'draining', report.draining and 1 or 0, 'heard', now,
  'indexed', report.indexed and 1 or 0)
releaseClaims(me, report.draining and '+inf' or now)

for _, room in ipairs(report.rooms) do
  local name, record = room[1], room[2]
  local owner = call('HGET', OWNERS, name)
  if not record then
    release(me, name)
  elseif owner and owner ~= me and call('HEXISTS', key('rooms', owner), name) == 1 then
    table.insert(displaced, name)
  else
    -- A running room beats a claim that nobody has used.
    if owner then call('ZREM', key('claims', owner), name) end
    call('HSET', OWNERS, name, me)
    call('HSET', key('rooms', me), name, record)
  end
end

local INDEX = key('rooms:free', me)
for _, change in ipairs(report.index) do
  local name, removed, added = unpack(change)
  for _, term in ipairs(removed) do call('ZREM', INDEX, term .. name) end
  for _, term in ipairs(added) do call('ZADD', INDEX, term, term .. name) end
end
-- A server that keeps no index leaves this key behind when it clears a dead one away.
call('PEXPIRE', INDEX, 2 * report.leaseMs)

-- Two heartbeats let in the servers that nobody remembers, as when a new one is the first back.
local settlesInMs = math.max(0, began + 2 * report.heartbeatMs - now)
call('ZREMRANGEBYSCORE', AWAITED, '-inf', now)
local recovering = settlesInMs > 0 or call('EXISTS', AWAITED) == 1
local peers = call('ZRANGE', LEASES, 0, -1)
table.sort(peers)
local peersHash = redis.sha1hex(table.concat(peers, ' '))

-- A server that misses heartbeats keeps its rooms for the lease, but nobody new is sent its way.
local function isAlert(url)
  return now - (call('HGET', key('server', url), 'heard') or 0) <= 4 * report.heartbeatMs
end

local function leastLoaded()
  local best, least
  for _, url in ipairs(peers) do
    local players, draining = unpack(call('HMGET', key('server', url), 'players', 'draining'))
    if draining == '0' and isAlert(url) then
      local load = players + call('HLEN', key('rooms', url)) + call('ZCOUNT', key('claims', url), now, '+inf')
      -- A tie goes to the server that asks, which saves the client a redirect.
      if not best or load < least or (load == least and url == me) then best, least = url, load end
    end
  end
  return best
end

${OFFERS}
local function alertOthers()
  local urls = {}
  for _, url in ipairs(peers) do
    if url ~= me and isAlert(url) then table.insert(urls, url) end
  end
  return urls
end

local function list()
  local rooms = {}
  for _, url in ipairs(peers) do
    if isAlert(url) then table.insert(rooms, {url, call('HVALS', key('rooms', url))}) end
  end
  return rooms
end

local function place(question, name)
  local owner = call('HGET', OWNERS, name)
  local lapses = owner and tonumber(call('ZSCORE', key('claims', owner), name))
  if lapses and lapses <= now then
    release(owner, name)
  elseif owner then
    -- The claim must outlast the moment between this answer and the room's first record.
    if lapses and owner == me and question == 'claim' then
      call('ZADD', key('claims', me), now + report.leaseMs, name)
    end
    return {'place', owner}
  end
  if recovering then return {'recovering'} end
  if question == 'find' then return {'none'} end
  owner = leastLoaded()
  if not owner then return {'no-server'} end
  call('HSET', OWNERS, name, owner)
  call('ZADD', key('claims', owner), now + report.leaseMs, name)
  return {'place', owner}
end

local function instanceAt(url)
  local holder = call('HGET', key('server', url), 'instance')
  return holder and {'instance', holder} or {recovering and 'recovering' or 'none'}
end

local answers = {}
for index, asked in ipairs(report.questions) do
  local question, subject = unpack(asked)
  answers[index] = question == 'list' and {'rooms', list()}
    or question == 'offers' and {'rooms', offers(subject, alertOthers())}
    or question == 'instance' and instanceAt(subject)
    or place(question, subject)
end
local newPeers = peersHash ~= report.peersHash and peers
return {'ok', displaced, answers, generation, since, newPeers, peersHash, settlesInMs}
`;
