-- For pgbench: one purchase on plain_tables.sql, statement by statement. A `\gset` that finds no
-- row fails the run.
\set buyer :round * :clients + :client_id + 1
\set round :round + 1

BEGIN;
UPDATE plain.seats
SET order_id = gen_random_uuid(), held_until = now() + interval '5 minutes'
WHERE event = :event AND seat = 'A-' || :buyer AND (held_until IS NULL OR held_until <= now())
RETURNING order_id, seat, price
\gset
INSERT INTO plain.orders
VALUES (:order_id, :event, 'fan-' || :buyer, 'fan@example.com', 'PENDING', :price,
        now() + interval '5 minutes');
COMMIT;

BEGIN;
UPDATE plain.orders SET status = 'PAID' WHERE id = :order_id AND status = 'PENDING' RETURNING total
\gset
UPDATE plain.seats
SET held_until = 'infinity'
WHERE event = :event AND seat = :seat AND order_id = :order_id
RETURNING seat
\gset
INSERT INTO plain.tickets (order_id, event, seat) VALUES (:order_id, :event, :seat)
RETURNING id AS ticket_id
\gset
INSERT INTO plain.outbox (payload)
VALUES (json_build_object('orderId', :order_id::uuid, 'eventId', :event::text,
                          'total', :total::bigint, 'ticketId', :ticket_id::uuid,
                          'seat', :seat::text));
COMMIT;
