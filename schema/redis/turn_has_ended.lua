#!lua flags=allow-oom
-- 1 if the turn of an access token has ended early, by a purchase or by leaving.
-- KEYS: the line's. ARGV: fan; the token's number.
-- include clock
-- include line
return tonumber(ARGV[2]) <= read_record(ARGV[1]).ended and 1 or 0
