#!lua flags=allow-oom
-- Takes the admitters' lock if it is free, renews it if it is ours, or gives it up.
-- KEYS: the lock. ARGV: our name; the lease in ms, or 0 to give it up. Returns 1 while we lead.
local name, lease = ARGV[1], tonumber(ARGV[2])
local leader = redis.call('GET', KEYS[1])

if leader and leader ~= name then
    return 0
end
if lease == 0 then
    redis.call('DEL', KEYS[1])
    return 0
end
redis.call('SET', KEYS[1], name, 'PX', lease)
return 1
