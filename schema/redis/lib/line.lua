-- An event's line. A visitor is the 16-byte digest of a customer id.
--
--   event    hash: settings and stock (from publish.lua), the counter, and the admitter's snapshot
--   waiting  sorted set: visitor -> score
--   active   sorted set: visitor -> when the call or the turn lapses
--   records  hash: visitor -> "ended stage score missed_at", for those who were called or who left
--
-- A score is lane (3 bits), late (1 bit) and order (48 bits). It has more digits than Lua's
-- tostring keeps, so it is only ever passed as a number or written with %d.
local EVENT, WAITING, ACTIVE, RECORDS = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local LANE, LATE, GENERAL_LANE = 2 ^ 49, 2 ^ 48, 7

-- A record's stage. Those after SERVED belong to an entry that is still live. RETURNED is
-- MISSED once the visitor is back in line, which the waiting set cannot vouch for: it is rebuilt.
local LEFT, SERVED, CALLED, IN_TURN, MISSED, RETURNED = 0, 1, 2, 3, 4, 5

-- `ended` is the counter's value when the last entry ended: numbers up to it are dead.
local function read_record(visitor)
    local text = redis.call('HGET', RECORDS, visitor)
    if not text then
        return {ended = 0, stage = LEFT, score = 0, missed_at = 0}
    end
    local ended, stage, score, missed_at = string.match(text, '(%d+) (%d) (%d+) (%d+)')
    return {ended = tonumber(ended), stage = tonumber(stage), score = tonumber(score),
            missed_at = tonumber(missed_at)}
end

local function write_record(visitor, record)
    redis.call('HSET', RECORDS, visitor,
        string.format('%d %d %d %d', record.ended, record.stage, record.score, record.missed_at))
end

-- Never below the microseconds since the event was created, so a Redis that has lost the counter
-- still puts newcomers behind everyone who has a receipt. With a count, it is the first of so many.
local function next_number(count)
    local stored = redis.call('HMGET', EVENT, 'counter', 'createdAt')
    local number = math.max((stored[1] or 0) + 1, now_us - stored[2])
    redis.call('HSET', EVENT, 'counter', number + (count or 1) - 1)
    return number
end

local function end_entry(visitor, record)
    redis.call('ZREM', WAITING, visitor)
    redis.call('ZREM', ACTIVE, visitor)
    record.ended, record.stage = next_number(), math.min(record.stage, SERVED)
    record.score, record.missed_at = 0, 0
    write_record(visitor, record)
end

-- A turn that ran out is over. A call that nobody answered leaves the place open for a while.
local function lapse(visitor, record, deadline)
    if record.stage ~= CALLED then
        return end_entry(visitor, record)
    end
    redis.call('ZREM', ACTIVE, visitor)
    record.stage = MISSED
    if record.missed_at == 0 then
        record.missed_at = deadline
    end
    write_record(visitor, record)
end
