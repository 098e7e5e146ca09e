-- Ends a batch of background work, whose function has locked the row of `batch_pace`. Sets how long
-- all such work now rests, and returns that in milliseconds.
--
-- The rest is in proportion to the time that the batch took, so a busy or slow server gets more of
-- it. It is far longer while anything is on sale, because each order of a batch goes on to cost the
-- relay, Kafka and the mail several times as much again.
CREATE OR REPLACE FUNCTION rest_after_batch()
RETURNS integer
LANGUAGE plpgsql AS $$
DECLARE
    rest_in_a_sale constant integer := 19;
    longest_rest constant interval := '5 seconds';
    at constant timestamptz := clock_timestamp();
    newest constant bigint := pg_sequence_last_value(pg_get_serial_sequence('orders', 'serial'));
    pace batch_pace;
    rest interval := at - statement_timestamp();
BEGIN
    SELECT * INTO STRICT pace FROM batch_pace;
    IF newest <> pace.last_serial AND pace.rest_until > at - longest_rest THEN
        pace.sale_seen := at;
    END IF;
    IF pace.sale_seen > at - interval '1 second' THEN
        rest := rest * rest_in_a_sale;
    END IF;
    rest := least(rest, longest_rest);

    UPDATE batch_pace SET rest_until = at + rest, last_serial = newest, sale_seen = pace.sale_seen;
    RETURN ceil(extract(epoch FROM rest) * 1000);
END
$$;
