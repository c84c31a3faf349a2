/**
 * The part of the script that answers a `SeatQuery`, from the given servers. An index has one member
 * for each term of a room: the term and then the name, with the term as its score.
 */
export const OFFERS = `
local function offerIndexed(url, terms, offer)
  local index, rarest, least = key('rooms:free', url), nil, math.huge
  for _, term in ipairs(terms) do
    local count = call('ZCOUNT', index, term, term)
    if count == 0 then return end
    if count < least then rarest, least = term, count end
  end
  -- A page starts with a walk over those before it, so pages grow.
  local from, size = 0, 16
  while from < least do
    for _, member in ipairs(call('ZRANGEBYSCORE', index, rarest, rarest, 'LIMIT', from, size)) do
      local name, fits = member:sub(#rarest + 1), true
      for _, term in ipairs(terms) do
        fits = fits and (term == rarest or call('ZSCORE', index, term .. name))
      end
      local record = fits and call('HGET', key('rooms', url), name)
      if record and offer(url, record) then return true end
    end
    from, size = from + size, 2 * size
  end
end

-- Records are read as text, since cjson refuses a lone surrogate.
local FREE = '^(.-),"players":(%d+),"capacity":(%d+),"locked":false,"hidden":false,"metadata":{(.*)}}$'

local function offerUnindexed(url, unnamed, query, offer)
  for _, record in ipairs(call('HVALS', key('rooms', url))) do
    local head, players, capacity, metadata = record:match(FREE)
    local fits = players and tonumber(players) < tonumber(capacity)
      and unnamed == (head:sub(1, 10) == '{"name":"~') and head:match(',"kind":(.*)') == query.kind
    for _, pair in ipairs(query.pairs) do
      fits = fits and (',' .. metadata .. ','):find(',' .. pair .. ',', 1, true)
    end
    if fits and offer(url, record) then return true end
  end
end

local function offers(query, urls)
  local rooms = {}
  local function offer(url, record)
    table.insert(rooms, {url, {record}})
    return #rooms >= query.count
  end
  for number, group in ipairs(query.groups) do
    for _, url in ipairs(urls) do
      local draining, indexed = unpack(call('HMGET', key('server', url), 'draining', 'indexed'))
      if draining == '0' and indexed == '1' then
        for _, terms in ipairs(group) do
          if offerIndexed(url, terms, offer) then return rooms end
        end
      elseif draining == '0' and offerUnindexed(url, number == 1, query, offer) then
        return rooms
      end
    end
  end
  return rooms
end
`;
