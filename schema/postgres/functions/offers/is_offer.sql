-- Whether make_offer() made this order. A client's key is stored as a digest, so none looks like this.
CREATE OR REPLACE FUNCTION is_offer(the_order orders)
RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
    SELECT starts_with(the_order.idempotency_key, 'offer:') IS TRUE
$$;
