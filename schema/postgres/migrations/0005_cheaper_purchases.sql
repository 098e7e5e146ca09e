-- A purchase is a dozen statements of a row or two each, so starting them costs more than running
-- them. These changes make them cheaper to start, and refuse all that was refused before.

-- A table's CHECK is parsed and planned again by every statement that writes to the table. A
-- domain's is kept ready, and is run only where its column is set.
CREATE DOMAIN order_state AS text
    CHECK (VALUE IN ('PENDING', 'PAID', 'EXPIRED', 'CANCELLED', 'REFUNDED'));
CREATE DOMAIN place_count AS integer CHECK (VALUE >= 0);
CREATE DOMAIN ticket_state AS text CHECK (VALUE IN ('valid', 'void'));
CREATE DOMAIN payment_state AS text CHECK (VALUE IN ('succeeded', 'failed'));
CREATE DOMAIN payment_outcome AS text
    CHECK (VALUE IN ('applied', 'refundDue', 'released', 'ignored'));

ALTER TABLE orders
    DROP CONSTRAINT orders_status_check,
    DROP CONSTRAINT orders_quantity_check,
    ALTER status TYPE order_state,
    ALTER quantity TYPE place_count;

ALTER TABLE tickets
    DROP CONSTRAINT tickets_status_check,
    ALTER status TYPE ticket_state;

ALTER TABLE payments
    DROP CONSTRAINT payments_status_check,
    DROP CONSTRAINT payments_outcome_check,
    ALTER status TYPE payment_state,
    ALTER outcome TYPE payment_outcome;

-- An event's seats are asked for with `pool_key IS NULL`, so that a search by name can use no
-- index but seats_by_id.
DROP INDEX seats_by_rank;
CREATE INDEX seats_by_rank ON places (event_key, rank) WHERE pool_key IS NULL;

-- The documents that a purchase writes. to_json() of a named type needs no query.
CREATE TYPE order_item AS (
    seat           text,
    section        text,
    "row"          text,
    number         text,
    slot           text,
    tier           text,
    price          bigint,
    "priceVersion" integer
);

CREATE TYPE order_document AS (
    "orderId"     uuid,
    "orderKey"    text,
    "eventId"     text,
    status        text,
    total         bigint,
    currency      text,
    "expiresAt"   text,
    items         order_item[],
    tickets       json[],
    "lastPayment" json
);

CREATE TYPE issued_ticket AS (
    "ticketId" uuid,
    seat       text,
    section    text,
    "row"      text,
    number     text,
    slot       text,
    tier       text,
    price      bigint
);

CREATE TYPE ticket_issued_message AS (
    "orderId"   uuid,
    "eventId"   text,
    "paymentId" text,
    total       bigint,
    currency    text,
    "paidAt"    text,
    tickets     issued_ticket[]
);

DROP FUNCTION IF EXISTS choose_seats(text[], bigint[]);
DROP FUNCTION IF EXISTS lock_customer(integer, text, boolean, boolean);
DROP FUNCTION IF EXISTS regain_places(orders, bigint[], places[], timestamptz);
