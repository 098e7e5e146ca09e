-- Who may not buy: a customer or a mailbox in each row. See bar.sql.
CREATE TABLE bars (
    id          bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    subject     text COLLATE "C" NOT NULL, -- see bar_subjects.sql
    line_key    integer NOT NULL,          -- of an event or a tour, or 0 for every event
    customer_id text,                      -- one of these two, as staff gave it
    email       text,
    reason      text,
    staff_name  text,
    created_at  timestamptz NOT NULL DEFAULT clock_timestamp(),

    UNIQUE (subject, line_key)
);

-- The planner's samples of these would outlast an erasure.
ALTER TABLE bars
    ALTER subject SET STATISTICS 0,
    ALTER customer_id SET STATISTICS 0,
    ALTER email SET STATISTICS 0,
    ALTER reason SET STATISTICS 0;
