/* A mail's bytes on the wire. */
#pragma once

#include "common/core/buffer.h"
#include "common/tickets/mail_text.h"

struct mailbox {
    char name[256]; /* may be empty */
    char address[256];
};

struct mail {
    const char *id; /* makes the Message-ID, so that every try has the same */
    const struct mailbox *from;
    const char *to; /* as email_parse() spells it for the wire */
    struct mail_text text;
};

/*
 * Writes the MIME message, in which no text can become a header or a part. For a worker, since it
 * draws the tickets; it fails only if they cannot be drawn.
 */
MUST_CHECK bool mail_encode(struct buffer *out, const struct mail *mail);
