-- Erases the names that a holder put on an order's tickets: a friend's, or with null the buyer's.
-- The action log cannot tell whose a former name was, so it loses all of the order's. The caller has
-- locked the order.
CREATE OR REPLACE FUNCTION erase_names(p_order_id uuid, p_transfer_id uuid)
RETURNS void
LANGUAGE sql AS $$
    DELETE FROM ticket_names n
    WHERE order_id = p_order_id
      AND p_transfer_id IS NOT DISTINCT FROM (
          SELECT transfer_id FROM tickets
          WHERE order_id = p_order_id AND line = n.line AND replaced_at = 'infinity');

    UPDATE actions
    SET before = NULL, after = NULL, reason = NULL, is_erased = true
    WHERE order_id = p_order_id AND action = 'order.rename';
$$;
