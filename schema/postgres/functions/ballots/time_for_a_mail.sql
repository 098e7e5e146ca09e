-- What a draw allows for each mail that is ahead of an offer's own. It suits a slow mail server.
CREATE OR REPLACE FUNCTION time_for_a_mail()
RETURNS interval
LANGUAGE sql IMMUTABLE AS $$
    SELECT interval '200 milliseconds'
$$;
