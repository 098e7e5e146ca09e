-- The least that sells a seat once and tells Kafka. It knows no customers, limits, order lines,
-- payments, repeats or best seats.
CREATE SCHEMA plain;

CREATE TABLE plain.seats (
    event      text,
    seat       text,
    price      bigint NOT NULL,
    order_id   uuid,
    held_until timestamptz,

    PRIMARY KEY (event, seat)
) WITH (fillfactor = 80);

CREATE TABLE plain.orders (
    id         uuid PRIMARY KEY,
    event      text NOT NULL,
    customer   text NOT NULL,
    email      text,
    status     text NOT NULL,
    total      bigint NOT NULL,
    expires_at timestamptz NOT NULL
);

CREATE TABLE plain.tickets (
    id       uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    order_id uuid NOT NULL,
    event    text NOT NULL,
    seat     text NOT NULL,

    UNIQUE (event, seat)
);

CREATE TABLE plain.outbox (
    id      bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    payload json NOT NULL
);
