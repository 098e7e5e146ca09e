-- Owes the mail that has a request's link.
CREATE OR REPLACE FUNCTION owe_joined_mail(request requests, p_request_id text)
RETURNS void
LANGUAGE sql AS $$
    INSERT INTO mails (event_key, email, language, kind, about, request_id, is_bulk)
    SELECT key, request.email, request.language, 'waitlist_joined', gen_random_uuid(), p_request_id, true
    FROM events e
    WHERE key = request.line_key AND is_real(e) AND request.secret IS NOT NULL
$$;
