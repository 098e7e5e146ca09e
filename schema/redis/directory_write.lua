#!lua flags=allow-oom
-- KEYS: the directory's. ARGV: 1 if these are all the events; then for each, its id and either its
-- settings, if it has closed, or ''.
-- include directory
for i = 2, #ARGV, 2 do
    local id, settings = ARGV[i], ARGV[i + 1]
    if settings == '' then
        redis.call('SADD', OPEN, id)
        redis.call('HDEL', CLOSED, id)
    else
        redis.call('SREM', OPEN, id)
        redis.call('HSET', CLOSED, id, settings)
    end
end
if ARGV[1] == '1' then
    redis.call('SET', COMPLETE, 1)
end
return 1
