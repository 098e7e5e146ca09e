-- The hash that names drand's chain quicknet. put_ballot() knows when its rounds fall.
CREATE OR REPLACE FUNCTION beacon_chain()
RETURNS text
LANGUAGE sql IMMUTABLE AS $$
    SELECT '52db9ba70e0cc0f6eaf7803dd07447a1f5477735fd3f661792ba94600c84e971'
$$;
