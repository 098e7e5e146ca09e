-- A request as its fan sees it.
CREATE OR REPLACE FUNCTION request_json(request requests)
RETURNS jsonb
LANGUAGE plpgsql AS $$
DECLARE
    document jsonb := jsonb_build_object(
        'state', replace(request.state, 'closed', 'ended'),
        'position', CASE WHEN request.state IN ('unconfirmed', 'waiting') THEN list_position(request) END,
        'quantity', request.quantity,
        'section', substring(request.choices[1] FROM '^\d+:(.*)$'),
        'slot', substring(request.choices[1] FROM '^\d+@(.*)$'),
        'maxPrice', request.max_price,
        'accessible', request.accessible,
        'email', request.email,
        'keptPlace', request.place >> 60 = 1); -- see place_from_line()
    offer orders;
BEGIN
    -- Only while it is open: the link must not become a second key to paid tickets.
    IF request.state = 'offered' THEN
        SELECT * INTO offer FROM orders WHERE id = request.order_id;
        document := document || jsonb_build_object(
            'offer', order_json(offer, (SELECT id FROM events WHERE key = offer.event_key))::jsonb);
    END IF;
    RETURN document;
END
$$;
