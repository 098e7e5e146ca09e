-- A rehearsal is an event that takes no money and sends no mail, and the only kind that is ever
-- deleted. An event is one from its start or never.

ALTER TABLE events
    ADD COLUMN rehearsal_until timestamptz; -- when its deletion begins; null for a real event

CREATE INDEX rehearsals_by_end ON events (rehearsal_until) WHERE rehearsal_until IS NOT NULL;
