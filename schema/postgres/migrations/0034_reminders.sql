-- Requests to have an address's links mailed to it. One that is not mailed is deleted as soon as it
-- has been looked at. The others stay for a day, to be counted. See answer_reminders.sql.
CREATE TABLE reminders (
    id         uuid PRIMARY KEY DEFAULT gen_random_uuid(),
    email      text NOT NULL, -- see email_spellings.sql
    mailbox    uuid NOT NULL, -- see mailbox_of.sql
    request_id text,
    asked_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
    mailed_at  timestamptz
);

CREATE INDEX reminders_by_mailbox ON reminders (mailbox);
CREATE INDEX reminders_by_time ON reminders (mailed_at, asked_at);

-- Samples would outlast an erasure.
ALTER TABLE reminders
    ALTER email SET STATISTICS 0,
    ALTER mailbox SET STATISTICS 0;
