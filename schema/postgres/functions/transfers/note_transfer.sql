-- Tells Kafka's consumers that an offer was made, or has ended without moving a ticket. Tickets that
-- do move are on `ticket-voided`.
CREATE OR REPLACE FUNCTION note_transfer(transfer transfers, p_change text, p_request_id text)
RETURNS void
LANGUAGE sql AS $$
    SELECT publish_change(
        p_change, event_key, id,
        jsonb_build_object('transferId', transfer.id, 'ticketIds', transfer.ticket_ids), p_request_id)
    FROM orders
    WHERE id = transfer.order_id
$$;
