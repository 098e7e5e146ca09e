-- Lifts a bar. The orders that it ended stay so. outcome: lifted, or no_bar.
CREATE OR REPLACE FUNCTION lift_bar(p_id text, OUT outcome text, OUT body json)
LANGUAGE plpgsql AS $$
DECLARE
    lifted bars;
BEGIN
    DELETE FROM bars
    WHERE id::text = p_id AND may_work_on(coalesce((SELECT id FROM lines WHERE key = line_key), ''))
    RETURNING * INTO lifted;
    outcome := CASE WHEN FOUND THEN 'lifted' ELSE 'no_bar' END;

    PERFORM record_action('customer.unbar', (SELECT id FROM lines WHERE key = lifted.line_key), NULL,
                          NULL, jsonb_strip_nulls(jsonb_build_object('customerId', lifted.customer_id,
                                                                     'email', lifted.email)))
    WHERE outcome = 'lifted';
END
$$;
