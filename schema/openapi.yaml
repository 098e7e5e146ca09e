openapi: 3.1.0
info:
  title: onsale
  version: 0.2.0
  summary: A waiting room and a ticket sale.
  license: {name: MIT, identifier: MIT}
  description: |
    A buyer joins an event's line, polls until admitted, holds places with the `accessToken`, and
    pays. The payment provider's notice turns the hold into tickets.

    - Events, tours and sites each own a line, and share one space of ids. `queue`, `board` and
      `draw` work alike under `/events/{id}`, `/tours/{id}` and `/sites/{id}`.
    - Ids are strings. Times are RFC 3339 with an offset. Money is an integer in the currency's
      ISO 4217 minor unit: EUR 49.50 is 4950, and JPY 8000 is 8000.
    - Errors are RFC 9457 problem documents. Act on `code`; `detail` names the field and the mend.
      A path that is not listed gets 404 `not_found`, and a method 405 `method_not_allowed`.
    - Headers may have 16 KiB, a body 64 KiB and a seat file or a list of codes 64 MiB.
    - What anyone may see has an `ETag`. Sent back as `If-None-Match`, it gets 304 while nothing has
      changed. While PostgreSQL is out of reach, the last document is served for ten minutes.
    - A staff operation's `x-role` is the least role that may call it. From the lowest, they are
      `viewer`, `support`, `boxOffice`, `manager` and `owner`. `door` means that role, or `boxOffice`
      and above, and `any` means every member. The header `X-Reason`, percent-encoded and of at most
      1000 bytes, gives the action log the reason for a change.
    - Roles below `manager` get no `passKey` or `codeHashes`. For `support`, an order's `orderKey` and
      each ticket's `code` are null. A member with a list of events sees nothing of the others.
    - Every reply has an `X-Request-Id`: the request's own, or a new one.
    - Pages on an origin in `ONSALE_CORS_ORIGINS` may call every path but `/admin` and the probes.
      Their preflights (`OPTIONS`) get 204, and another origin's 403 `origin_not_allowed`. They may
      read `Retry-After`, `X-Request-Id`, `ETag`, `Date` and `Content-Disposition`. With
      that setting, replies that caches may share are open to every origin. A proxy's own errors
      may lack these headers, so treat a network error as a 503.
    - The reply schemas are closed, because the system tests hold every reply to them. A client
      must still expect new fields, states, outcomes and codes.

servers:
  - url: /
    description: The edge. The local stack's address is `ONSALE_URL` in `.run/env`.

tags:
  - {name: Waiting room, description: Served by queue-service.}
  - {name: Buying, description: Served by booking-service.}
  - {name: The door, description: Served by booking-service.}
  - {name: Operating, description: "Served by booking-service. Exact, and never cached."}
  - {name: Probes, description: "Served by every service on its own port, and hidden by the edge."}

paths:
  /events/{id}/queue:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Waiting room]
      operationId: joinQueue
      summary: Join the line
      description: |
        Joining again keeps the place, and earlier `queueId`s stay valid. A code or a `lanes` claim
        moves a waiter into its lane: poll with the new `queueId` from then on. After a turn, a
        customer joins at the back of the general lane, or of their own where the event is
        `inviteOnly`. A customer may try 5 wrong codes in a minute. After that any code, right or
        wrong, gets 429 `rate_limited` with `"reason": "too_many_codes"` until `Retry-After`. Do not
        repeat that request unasked: the visitor may be typing another code by then.
      security: [customer: []]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                accessCode:
                  description: |
                    The code of one of the event's lanes. Letter case, character width and
                    surrounding spaces do not count, and a blank one is no code. A code for a lane
                    that is no better than the visitor's changes nothing. A personal code is spent for
                    good by the first customer whom it helps, who may send it again. While the
                    database is out of reach it gets 503.
                  type: [string, "null"]
      responses:
        "200":
          description: The visitor's receipt and status.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Retry-After: {$ref: "#/components/headers/PollAfter"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/QueueStatus", required: [queueId]}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          description: |
            - `wrong_access_code`: no lane has this code. Any place in line is kept.
            - `not_invited`: the event is `inviteOnly`, and the customer is in no lane.
            - `guests_not_allowed`: the JWT is a guest's, and the event does not set `guests`.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [wrong_access_code, not_invited, guests_not_allowed]}}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `no_queue`: the event sells with no waiting room.
            - `other_line`: the event is a night of a tour, whose line is under the path in `line`.
            - `code_spent`: other customers have used this personal code. Any place in line is kept.
            - `code_ended`: this personal code is no longer valid. Any place in line is kept.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [no_queue, other_line, ballot_pending, code_spent, code_ended]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/queue/{queueId}:
    parameters:
      - $ref: "#/components/parameters/EventId"
      - $ref: "#/components/parameters/QueueId"
    get:
      tags: [Waiting room]
      operationId: pollQueue
      summary: Ask for one's status
      description: |
        Poll again after `pollAfterSeconds`, which is 1 to 3 for the first 200 and usually 5 to 15
        behind them, or less for one whose call is expected sooner. A called visitor's turn starts
        at the poll that finds them `admitted`. The JWT is needed only where the event sets
        `queue.requireJwt`.
      security: [{}, customer: []]
      responses:
        "200":
          description: The visitor's status.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Retry-After: {$ref: "#/components/headers/PollAfter"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/QueueStatus"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/WrongCustomer"}
        "404": {$ref: "#/components/responses/UnknownQueueId"}
        "409": {$ref: "#/components/responses/NoQueue"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Waiting room]
      operationId: leaveQueue
      summary: Leave the line, or end the turn
      description: Far back in the line, a later poll may not show it.
      security: [{}, customer: []]
      responses:
        "204": {description: "The entry has ended, now or earlier."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/WrongCustomer"}
        "404": {$ref: "#/components/responses/UnknownQueueId"}
        "409": {$ref: "#/components/responses/NoQueue"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/queue/{queueId}/stream:
    parameters:
      - $ref: "#/components/parameters/EventId"
      - $ref: "#/components/parameters/QueueId"
    get:
      tags: [Waiting room]
      operationId: streamQueue
      summary: Follow one's status as Server-Sent Events
      description: |
        Each event's `data` is a `QueueStatus`: one at once, and one after each change. A comment
        line follows 10 s of silence. An open stream counts as polling: it answers a call, and puts
        its place back after Redis has lost it.

        The stream ends after `expired` or `closed`; do not reconnect then. It also ends when the
        service stops or the reader falls behind; then reconnect, or poll. Polling works after a 429
        or a 503 too. A browser's `EventSource` cannot send the JWT that `queue.requireJwt` needs.
      security: [{}, customer: []]
      responses:
        "200":
          description: The stream.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            text/event-stream:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/WrongCustomer"}
        "404": {$ref: "#/components/responses/UnknownQueueId"}
        "409": {$ref: "#/components/responses/NoQueue"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/board:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Waiting room]
      operationId: showBoard
      summary: Show the line's public board, from which a visitor works out their position
      description: |
        The board is the same for everyone, so any shared cache may serve it. To wait by it, keep
        the `mark` and the `epoch` of your latest status, and read the board every
        `readAfterSeconds`, or sooner, until its `state` is `closed`. A board is fresh if its
        `epoch` is not older than yours, and its `serverTime` is under 30 s old. Judge that by the
        server's clock, which the `Date` of your own status gives. Poll for yourself only in these
        cases:

        - Your mark is at most `pollUpTo`, or in a lane, that lane's own. While that holds, poll
          `pollAfterSeconds` after each status, or at once if that time has passed.
        - The board's `epoch` is newer than yours. Poll once, at a random moment within
          `spreadSeconds`, and again after a second or two if the answer has the old epoch.
        - You have no mark, and by the clock your lane has opened. Poll once within
          `spreadSeconds`. But with a `markBase` in a lane that opens with the general one, wait for
          a board that has the `seed`: your mark is then `markBase` plus your draw.
        - You have no fresh board. Poll within the last `spreadSeconds` that you saw, and then every
          `pollAfterSeconds`, until you have one.

        Never put off a poll that is already due, and repeat one that fails.
      security: []
      responses:
        "200":
          description: The board. It is compressed with gzip for a client that accepts that.
          headers:
            Cache-Control:
              required: true
              schema: {const: "public, max-age=1"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Board"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/NoQueue"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/draw:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Waiting room]
      operationId: showDraw
      summary: Show a lottery's commitment and, from the opening, its seed
      description: |
        Those who join before their lane opens are ordered by the first 6 bytes of
        HMAC-SHA256(seed, customer id), lowest first. Everyone later stands behind them.
      security: []
      responses:
        "200":
          description: The draw.
          headers:
            Cache-Control:
              required: true
              description: Not cached in the last seconds before the opening.
              schema: {enum: ["public, max-age=1", no-store]}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [commitment, seed]
                properties:
                  commitment:
                    description: SHA-256 of the seed's bytes.
                    type: string
                    pattern: "^[0-9a-f]{64}$"
                  seed:
                    description: Null until `saleOpensAt`.
                    type: [string, "null"]
                    pattern: "^[0-9a-f]{64}$"
        "404":
          description: |
            - `no_draw`: the event's line is first come, first served.
            - `not_found`: there is no such event.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [no_draw, not_found]}}
        "409": {$ref: "#/components/responses/NoQueue"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  # A tour's line and a site's answer as an event's does.
  /tours/{id}/queue:
    $ref: "#/paths/~1events~1%7Bid%7D~1queue"
  /tours/{id}/queue/{queueId}:
    $ref: "#/paths/~1events~1%7Bid%7D~1queue~1%7BqueueId%7D"
  /tours/{id}/queue/{queueId}/stream:
    $ref: "#/paths/~1events~1%7Bid%7D~1queue~1%7BqueueId%7D~1stream"
  /tours/{id}/board:
    $ref: "#/paths/~1events~1%7Bid%7D~1board"
  /tours/{id}/draw:
    $ref: "#/paths/~1events~1%7Bid%7D~1draw"
  /sites/{id}/queue:
    $ref: "#/paths/~1events~1%7Bid%7D~1queue"
  /sites/{id}/queue/{queueId}:
    $ref: "#/paths/~1events~1%7Bid%7D~1queue~1%7BqueueId%7D"
  /sites/{id}/queue/{queueId}/stream:
    $ref: "#/paths/~1events~1%7Bid%7D~1queue~1%7BqueueId%7D~1stream"
  /sites/{id}/board:
    $ref: "#/paths/~1events~1%7Bid%7D~1board"
  /sites/{id}/draw:
    $ref: "#/paths/~1events~1%7Bid%7D~1draw"

  /sites/{id}/pass:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Waiting room]
      operationId: checkPass
      summary: Ask whether a request may reach the site
      description: |
        A proxy asks this before each request, with the visitor's `Cookie`, `Accept`,
        `Accept-Language`, `Referer` and `Sec-Fetch-Mode`. It must give the visitor any `Set-Cookie`
        of the answer, whatever the status. The cookie is `onsale_pass_ID`, and holds a JWT.

        A GET whose address has an `onsale_code` always gets 302 to the same address without it, and
        the cookie if the code was good. Otherwise the answer is 200 for an exempt path, a running
        session, and a newcomer for whom there is room while nobody waits. The rest are sent
        to `ONSALE_PUBLIC_URL/?site=ID#return=ENCODED_ADDRESS`.
      security: [{}]
      parameters:
        - {name: X-Forwarded-Proto, in: header, required: true, schema: {type: string}}
        - name: X-Forwarded-Host
          in: header
          required: true
          description: With the port, unless it is the scheme's own.
          schema: {type: string}
        - name: X-Forwarded-Uri
          in: header
          required: true
          description: The path and the query, exactly as the visitor sent them.
          schema: {type: string}
        - {name: X-Forwarded-Method, in: header, schema: {type: string, default: GET}}
        - name: refusal
          in: query
          description: |
            For nginx, whose `auth_request` takes no redirect and drops a refusal's body. `401` turns
            each 302 and 429 into a 401 with the same headers. `show`, sent next from `error_page`
            with the same request headers, gives that 302 or 429 itself, or the 403. It changes
            nothing, never answers 200 and sets no cookie, so add the 401's `Set-Cookie` to it.
          schema: {enum: ["401", show]}
      responses:
        "200":
          description: Let the request through. There is no body.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Set-Cookie: {$ref: "#/components/headers/SitePass"}
        "302":
          description: To the waiting page, or to the same address without its `onsale_code`.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Location: {required: true, schema: {type: string, format: uri}}
            Set-Cookie: {$ref: "#/components/headers/SitePass"}
        "401":
          description: Under `refusal=401`, in place of a 302 or a 429. There is no body.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Location: {required: true, schema: {type: string, format: uri}}
            Set-Cookie: {$ref: "#/components/headers/SitePass"}
        "403":
          description: |
            - `unknown_origin`: the forwarded scheme and host are not among the site's `origins`, or
              one of the three required headers is missing.
            - `no_public_url`: queue-service has no `ONSALE_PUBLIC_URL`, and so no waiting page.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [unknown_origin, no_public_url]}}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "429":
          description: |
            The visitor must wait, and a redirect would not tell them. A script or an app gets JSON:
            it is known by a `Sec-Fetch-Mode` other than `navigate` or, without that header, by an
            `Accept` that names JSON and not HTML. A browser's POST gets a small page in its
            language, which says that the form was not sent and links to the waiting page.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Location: {required: true, schema: {type: string, format: uri}}
            Retry-After: {$ref: "#/components/headers/RetryAfter"}
          content:
            application/problem+json:
              schema:
                description: "`must_wait`: the request was not sent to the site."
                $ref: "#/components/schemas/Problem"
                required: [waitingRoom]
                properties: {code: {const: must_wait}}
            text/html:
              schema: {type: string}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Waiting room]
      operationId: endSession
      summary: End a visitor's session
      description: |
        The shop sends the visitor's cookie, or the pass as a bearer token. The place goes to the
        next visitor a second later.
      security: [sitePass: []]
      responses:
        "204":
          description: The session has ended, now or earlier.
          headers:
            Set-Cookie: {description: Removes the cookie., schema: {type: string}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /sites/{id}/entry:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Waiting room]
      operationId: enterSite
      summary: Get the address by which an admitted visitor enters the site
      description: |
        Its `onsale_code` works once, within a minute. Every code of one turn leads to the same
        session. While that session lasts, the visitor's status stays `admitted`, and leaving the
        line does not end it. After it the status is `expired`, and the visitor joins again.
      security: [turn: []]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                returnTo:
                  description: |
                    An address at one of the site's `origins`, by default the first. Any other gets
                    422, with `"field": "returnTo"`.
                  type: [string, "null"]
                  maxLength: 3000
      responses:
        "200":
          description: Send the browser to `location`.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [location]
                properties:
                  location: {type: string}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "403":
          description: "`not_admitted`: the token is not of a running turn at this site. Poll again."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: not_admitted}}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `cookies_refused`: the visitor has come back for ten codes in quick succession, so their
            browser does not keep the cookie. Tell them, and do not ask again unbidden. The refusal
            lasts a minute.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: cookies_refused}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /guests/challenge:
    get:
      tags: [Waiting room]
      operationId: getGuestChallenge
      summary: Get a challenge for a proof of work
      description: |
        Find a `nonce` such that SHA-256 of the challenge, a colon and the nonce starts with
        `difficulty` zero bits.
      security: []
      responses:
        "200":
          description: A new challenge.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [challenge, difficulty, expiresAt]
                properties:
                  challenge: {type: string}
                  difficulty:
                    description: |
                      The operator's `ONSALE_GUEST_DIFFICULTY`, and up to 6 more for an address that
                      has just made many guests.
                    type: integer
                    minimum: 1
                    maximum: 32
                  expiresAt: {$ref: "#/components/schemas/Time"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /guests:
    post:
      tags: [Waiting room]
      operationId: createGuest
      summary: Exchange a proof of work, once, for a guest's JWT
      description: |
        The JWT serves at every event that sets `guests`. A guest is never the signed-in customer of
        the same id, and a guest's purchase limit binds only that guest.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [challenge, nonce]
              properties:
                challenge: {type: string}
                nonce: {type: string, minLength: 1, maxLength: 64}
      responses:
        "201":
          description: The guest.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [token, customerId, expiresAt]
                properties:
                  token: {type: string, description: Goes wherever a customer's JWT does.}
                  customerId: {type: string, description: What a lottery draws the guest by.}
                  expiresAt: {$ref: "#/components/schemas/Time"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "409":
          description: "`proof_reused`: this challenge has already made a guest."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: proof_reused}}
        "422":
          description: |
            - `proof_too_weak`: the hash has too few zero bits. The challenge can still be used.
            - `unknown_challenge`: it was not issued here.
            - `challenge_expired`: its time is up, or the `difficulty` for this address has risen
              past the proof. Ask for another.
            - `invalid_request`: a wrong or unknown field, which `detail` names.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [proof_too_weak, unknown_challenge, challenge_expired, invalid_request]
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events:
    get:
      tags: [Buying]
      operationId: listEvents
      summary: List the events, by id
      security: []
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of events.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [events, next]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event"}}
                  next: {$ref: "#/components/schemas/Next"}
        "304": {$ref: "#/components/responses/NotModified"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showEvent
      summary: Show an event's public facts
      description: A draft is not found, here or on any other public route.
      security: []
      parameters:
        - name: terms
          in: query
          description: False leaves out the `terms`, which can be long.
          schema: {type: boolean, default: true}
      responses:
        "200":
          description: The event.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Event"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /tours/{id}:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showTour
      summary: Show a tour's public facts, and its published nights
      security: []
      responses:
        "200":
          description: The tour.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Tour"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /sites/{id}:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showSite
      summary: Show a site's public facts
      security: []
      responses:
        "200":
          description: The site.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Site"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/picture:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showPicture
      summary: Get an event's picture
      description: Take the whole address from the event's `picture`. A new picture has a new one.
      security: []
      parameters:
        - {name: version, in: query, required: true, schema: {type: string, pattern: "^[0-9a-f]{16}$"}}
      responses:
        "200":
          description: The file, as it was uploaded.
          headers:
            Cache-Control:
              required: true
              schema: {type: string, const: "public, max-age=31536000, immutable"}
          content: {image/png: {}, image/jpeg: {}, image/webp: {}}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/availability:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showAvailability
      summary: Count what is left
      description: Up to 3 s old. While PostgreSQL is out of reach, the last count is served.
      security: []
      responses:
        "200":
          description: |
            The counts, in all and by section. Slots count in the totals only. Blocked places, and
            the free ones of a slot that is not on sale, are in none of them.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Availability"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/seats:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: listSeats
      summary: List the seats, best first
      description: Up to 3 s old. Only a hold settles whether a seat is free, and at what price.
      security: []
      parameters:
        - $ref: "#/components/parameters/Section"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of seats.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [seats, next]
                properties:
                  seats: {type: array, items: {$ref: "#/components/schemas/Seat"}}
                  next: {$ref: "#/components/schemas/Next"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/map:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showSeatMap
      summary: Get every seat at once, to draw a map
      description: What a sale does not change. `availability/seats` says which of them are free.
      security: []
      parameters:
        - name: version
          in: query
          required: true
          description: The event's `mapVersion`. After a 404, read the event again.
          schema: {$ref: "#/components/schemas/MapVersion"}
      responses:
        "200":
          description: The seats. Standing areas and slots are not among them.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SeatColumns", maxProperties: 9}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/availability/seats:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showSeatBits
      summary: Say which seats are available, in a bit for each
      description: Refreshes a seat map. For 50,000 seats it is under 10 KB. Up to 3 s old.
      security: []
      responses:
        "200":
          description: The bits.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SeatBits"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/slots:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: listSlots
      summary: List the time slots, earliest first
      description: Up to 3 s old. Only a hold settles whether there is room, and at what price.
      security: []
      parameters:
        - $ref: "#/components/parameters/Date"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of slots.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [slots, next]
                properties:
                  slots: {type: array, items: {$ref: "#/components/schemas/Slot"}}
                  next: {$ref: "#/components/schemas/Next"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/calendar:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showCalendar
      summary: Give each day's state
      description: Days are those of the event's time zone, and 366 at most. Up to 3 s old.
      security: []
      parameters:
        - name: from
          in: query
          description: By default today, or the first slot's day if that is later.
          schema: {$ref: "#/components/schemas/Date"}
        - name: to
          in: query
          description: Included. By default the last slot's day.
          schema: {$ref: "#/components/schemas/Date"}
      responses:
        "200":
          description: The days.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Calendar"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/prices:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: listPrices
      summary: Give each tier's prices, with their parts
      description: Up to 3 s old.
      security: []
      parameters:
        - name: slot
          in: query
          description: Gives this slot's prices, in place of the seats' and areas'.
          schema: {$ref: "#/components/schemas/SlotId"}
      responses:
        "200":
          description: The prices.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PriceList"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    post:
      tags: [Buying]
      operationId: listPricesWithCode
      summary: Give the same list with a promo code applied
      description: |
        It has the tier that the code opens, if any, and takes none of the code's uses. It needs a
        hold's credentials. A customer may ask 60 times a minute, and try 5 different wrong codes
        here and in holds together. After that any code gets 429 with `"reason": "too_many_codes"`.
      security: [turn: [], {turn: [], customer: []}, customer: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [code]
              properties:
                code: {$ref: "#/components/schemas/TypedCode"}
                slot: {$ref: "#/components/schemas/SlotId"}
      responses:
        "200":
          description: The prices.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PriceList"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          description: |
            As for a hold.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [not_admitted, guests_not_allowed]}}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `code_spent`: all the code's uses are held or used.
            - `code_ended`: it has ended.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [code_spent, code_ended]}}
        "422":
          description: |
            - `unknown_code`: the event has no such code.
            - `invalid_request`: a wrong or unknown field, or an unknown slot.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [unknown_code, invalid_request]}}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/holds:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Buying]
      operationId: holdSeats
      summary: Hold places, all or none, and make the order
      description: |
        The `accessToken` says who the customer is. A JWT beside it must name the same customer, and
        `queue.requireJwt` demands one. An event with no queue takes the JWT alone. The prices are
        fixed here. A customer may ask for 20 holds in 5 s.

        Redis refuses most losers of a race first, and knows only the last 2 s. So a request with
        several faults may get the answer for any one, and `seats` may not name every taken seat.
      security: [turn: [], {turn: [], customer: []}, customer: []]
      parameters:
        - name: Idempotency-Key
          in: header
          description: |
            Quoted or bare, and scoped to the customer and the event. A repeat gets 201 with the
            same order as it now stands, also when concurrent, and also after the turn has ended.
            If the key is over a day old, or was first used while Redis was down, a repeat may get a
            passing 409.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/HoldRequest"}
            examples:
              namedSeats: {value: {seats: [A-12, A-13], expectedTotal: 9900}}
              bestAvailable: {value: {quantity: 2, section: A}}
              timedEntry: {value: {slot: "2027-03-28T10:00", tiers: {adult: 2, child: 1}}}
      responses:
        "201": {$ref: "#/components/responses/Order"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          description: |
            - `not_admitted`: this customer has no running turn for this event.
            - `guests_not_allowed`: the JWT is a guest's, and the event does not set `guests`.
            - `barred`: staff have barred the customer or the address.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [not_admitted, guests_not_allowed, barred]}}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `seat_unavailable`: those in `seats` are held, sold or blocked.
            - `not_enough_places`: there is no room for the whole party as it asked. A `slot`
              that gets this is open, but too full.
            - `limit_exceeded`: with what the customer holds and owns, this would pass `limit`. For
              a night of a tour, that is the tour's `maxPerCustomer`, counted over all its nights.
            - `hold_allowance_spent`: the customer has spent three hold lengths of the last twelve
              in holds that ended unpaid, and may hold again from `until`.
            - `waiting_list`: the places go to the waiting list first.
            - `ballot_pending`: a ballot gives out the event's tickets, and has not been drawn.
            - `price_changed`: the places cost `total`, which is not `expectedTotal`.
            - `code_spent`, `code_ended`: the `code` has no use left, or has ended.
            - `not_on_sale`: the sale has not opened or has closed; or the `slot` is closed, or its
              sale has ended, whether or not it is also full.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                oneOf:
                  - {properties: {code: {const: seat_unavailable}}, required: [seats]}
                  - {properties: {code: {const: limit_exceeded}}, required: [limit]}
                  - properties:
                      code: {const: hold_allowance_spent}
                      until: {$ref: "#/components/schemas/Time"}
                    required: [until]
                  - {properties: {code: {const: price_changed}}, required: [total]}
                  - {properties: {code: {enum: [not_enough_places, not_on_sale, code_spent, code_ended,
                                                waiting_list, ballot_pending]}}}
        "422":
          description: |
            - `invalid_request`: a wrong or unknown field, a repeated seat, or an unknown seat (in
              `seats`), section, slot or tier (`tiers` has those on offer).
            - `tier_rule`: the party breaks the tier's `rule`. The `detail` says how to mend that,
              in the hold's language.
            - `unknown_code`: the event has no such `code`. Guessing is limited as for its prices.
            - `idempotency_key_reused`: the key made an order from another body.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code: {enum: [invalid_request, tier_rule, unknown_code, idempotency_key_reused]}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/ballot:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showBallot
      summary: Show a ballot, with all that is needed to check its draw
      description: A night of a tour has none of its own.
      security: []
      responses:
        "200":
          description: The ballot.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ballot"}
        "304": {$ref: "#/components/responses/NotModified"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/ballot/entries.txt:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Buying]
      operationId: showBallotList
      summary: Get a ballot's list of entries, once it is fixed
      description: |
        Its bytes never change. The first line has `onsale-ballot-1`, the id, the beacon's chain and the
        round. Each other line has an entry's id, its quantity and its choices. Tabs separate them.
      security: []
      parameters:
        - {name: sha256, in: query, description: The list's digest., schema: {type: string}}
      responses:
        "200":
          description: The list.
          headers:
            Cache-Control:
              required: true
              description: A year if `sha256` was given.
              schema: {enum: ["public, max-age=1", "public, max-age=31536000, immutable"]}
          content: {text/plain: {}}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/ballot/entry:
    parameters: [$ref: "#/components/parameters/EventId"]
    put:
      tags: [Buying]
      operationId: putBallotEntry
      summary: Enter a ballot, or change the entry
      description: |
        An address in the JWT counts as confirmed. Any other is mailed a link, and the entry counts only
        if that is followed before the close. A new address must be confirmed anew.
      security: [customer: [], requestKey: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [quantity]
              properties:
                quantity: {type: integer, minimum: 1, description: Up to the ballot's `maxQuantity`.}
                choices:
                  description: Some of the ballot's `choices`, the favourite first. With none, any will do.
                  type: array
                  maxItems: 10
                  uniqueItems: true
                  items: {type: string}
                email: {type: string, description: "By default the entry's, or else the JWT's."}
                language: {type: string, description: Of its mails. By default from `Accept-Language`.}
            example: {quantity: 2, choices: [Stalls, Circle]}
      responses:
        "200":
          description: The entry.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BallotEntry"}
        "403":
          description: |
            - `barred`: the customer or the address may not buy.
            - `guests_not_allowed`: the JWT is a guest's.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [barred, guests_not_allowed]}}
        "409":
          description: |
            - `ballot_not_open`: it has yet to open.
            - `ballot_closed`: it takes no more changes.
            - `limit_exceeded`: `quantity` is over the `limit`.
            - `address_in_use`: another customer has entered with this mailbox.
            - `too_many_addresses`: the customer has tried too many addresses.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [ballot_not_open, ballot_closed, limit_exceeded, address_in_use, too_many_addresses]}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    get:
      tags: [Buying]
      operationId: showBallotEntry
      summary: Show the fan's entry, and later its rank and its offer
      security: [customer: [], requestKey: []]
      responses:
        "200":
          description: The entry.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/BallotEntry"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Buying]
      operationId: withdrawBallotEntry
      summary: Withdraw the entry or, after the draw, leave the waiting list
      security: [customer: [], requestKey: []]
      responses:
        "204": {description: It is withdrawn.}
        "409":
          description: |
            - `ballot_closed`: the entry is on the list, and waits for nothing that it could give up.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [ballot_closed]}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /tours/{id}/ballot:
    $ref: "#/paths/~1events~1%7Bid%7D~1ballot"
  /tours/{id}/ballot/entries.txt:
    $ref: "#/paths/~1events~1%7Bid%7D~1ballot~1entries.txt"
  /tours/{id}/ballot/entry:
    $ref: "#/paths/~1events~1%7Bid%7D~1ballot~1entry"

  /orders:
    get:
      tags: [Buying]
      operationId: listOwnOrders
      summary: List the customer's own orders and holds
      description: |
        They are those of every event, the newest first, and include holds that have ended. Each has
        its `orderKey`. A guest's JWT lists only what that guest has ordered. Rehearsals are left out,
        and so is the order for a changed visit's difference, unless it is `PENDING`.
      security: [customer: []]
      parameters:
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 50}}
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of the orders.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [orders, next]
                properties:
                  orders: {type: array, items: {$ref: "#/components/schemas/Order"}}
                  next: {type: [string, "null"], description: Null on the last page.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/waitlist:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Buying]
      operationId: joinWaitlist
      summary: Join the waiting list, or change a request
      description: |
        A customer has one request for an event, and so has a confirmed mailbox. A repeat changes
        nothing. An address in the JWT counts as confirmed. Any other is mailed a link, and its
        request holds its place but gets no offer until `POST /confirmations`, which must come within
        a day. After a 429 or a 503, try again when `Retry-After` says.
      security: [customer: [], requestKey: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [quantity]
              properties:
                quantity: {type: integer, minimum: 1, maximum: 1000}
                section: {type: string, description: By default any.}
                maxPrice: {$ref: "#/components/schemas/Money", description: For each ticket with its fee.}
                accessible: {type: boolean, default: false, description: Wait for wheelchair places.}
                slot: {$ref: "#/components/schemas/SlotId", description: Needed for timed entry.}
                email: {type: string, description: By default the request's or the JWT's.}
                language: {type: string, description: Of the mails. By default from `Accept-Language`.}
                queueId:
                  description: |
                    The customer's, from the line of this event or of its tour. Until `keepPlaceUntil`,
                    it puts them ahead of newcomers, in the line's order. One that is spent, or from
                    after the sell-out, is ignored, and `keptPlace` is then false.
                  type: string
      responses:
        "200":
          description: The request.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WaitlistRequest"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "403":
          description: |
            - `barred`: staff have barred the customer or the address.
            - `guests_not_allowed`: the event does not sell to guests.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [barred, guests_not_allowed]}}
        "409":
          description: |
            - `waitlist_off`, `waitlist_not_open`: there is no list, or this has not sold out yet.
            - `not_on_sale`, `ballot_pending`: the sale or the slot is not open, or a ballot comes first.
            - `limit_exceeded`: with what the customer has, the party would pass the `limit`.
            - `address_in_use`: the JWT's mailbox is on the list for another customer.
            - `too_many_addresses`: the customer has given five addresses in a day.
            - `would_lose_place`: the change widens the wishes, or replaces a confirmed address.
            - `offer_open`, `request_ended`: the request can no longer change.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [waitlist_off, waitlist_not_open, not_on_sale, ballot_pending, limit_exceeded,
                  address_in_use, too_many_addresses, would_lose_place, offer_open, request_ended]}}
        "422":
          description: |
            - `invalid_request`: a field is missing or wrong, or names no section or slot.
            - `price_too_low`: `maxPrice` is below the `lowestPrice`.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [invalid_request, price_too_low]}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    get:
      tags: [Buying]
      operationId: showWaitlistRequest
      summary: Show a fan's place on the waiting list
      description: With a JWT, this is the customer's latest request for the event.
      security: [customer: [], requestKey: []]
      responses:
        "200":
          description: The request.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/WaitlistRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Buying]
      operationId: leaveWaitlist
      summary: Leave the waiting list
      description: An open offer is given up too. A request that has ended stays as it is.
      security: [customer: [], requestKey: []]
      responses:
        "204": {description: The request has ended.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /confirmations:
    post:
      tags: [Buying]
      operationId: confirmAddress
      summary: Confirm an address, for a waiting list or a ballot
      description: |
        Call this when the fan presses a button, since mail scanners open links. Send the browser's JWT
        if it has one: if that customer has applied with this mailbox, theirs is the application that
        is confirmed, whoever caused the mail. A repeat changes nothing.
      security: [{}, customer: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [token]
              properties:
                token: {type: string, description: "What follows `#confirm=` in the mail's link."}
      responses:
        "200":
          description: The address is confirmed.
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [kind, key]
                properties:
                  kind: {enum: [waitlist, ballot]}
                  key: {type: string, description: Opens the request or the entry in place of a JWT.}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `address_in_use`: the mailbox has applied already, and is mailed that link again.
            - `too_late`: the list or the ballot has closed.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [address_in_use, too_late]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /order-reminders:
    post:
      tags: [Buying]
      operationId: askForReminder
      summary: Have an address's links mailed to it
      description: |
        One mail links to the address's paid or refunded orders, its open invoices, and the tickets
        that it has accepted from others. The address is looked up only after the answer, which is
        the same for all. Nothing is sent to an address that has none of these, that had a reminder in
        the last ten minutes, or whose mailbox has had five in the last day. A flood of different
        addresses is refused with 429 or 503, but a repeat for one is answered with 202.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [email]
              properties:
                email: {type: string}
      responses:
        "202":
          description: The request is stored.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {type: object, additionalProperties: false}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}:
    parameters: [$ref: "#/components/parameters/OrderId"]
    get:
      tags: [Buying]
      operationId: showOrder
      summary: Show an order
      description: |
        Another customer's order is 404, and so is a key from before a change of address. The
        buyer's JWT always opens the order, also beside such a key, and so gets the current one.
      security: [customer: [], orderKey: []]
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    patch:
      tags: [Buying]
      operationId: changeOrderEmail
      summary: Correct an order's address
      description: |
        The order gets a new `orderKey`, and each unused ticket is replaced by one whose `code` is
        null until it is signed. The tickets are then mailed to the new address. A first address
        replaces nothing, nor does a change while the order is `PENDING` and has had no mail. A
        repeat changes nothing. Nor does the same address in another letter case or spelling.
        The order's key is not enough, since whoever got the mail by mistake has it too.
      security: [customer: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [email]
              properties:
                email: {type: string}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          description: "`barred`: staff have barred the address."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: barred}}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `too_many_changes`: the buyer has changed the address five times since paying.
            - `transfers_closed`: the event forbids transfers, or they have ended.

            Staff still can. The order's `may.changeEmail` says whether the buyer can.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [too_many_changes, transfers_closed]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Buying]
      operationId: releaseOrder
      summary: Release a pending order
      description: The turn goes on, so the customer can choose other seats.
      security: [customer: [], orderKey: []]
      responses:
        "204": {description: "The order is cancelled or expired, now or earlier."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `order_not_pending`: the order has been paid.
            - `invoice`: it is an open invoice, which only the box office can cancel.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [order_not_pending, invoice]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/names:
    parameters: [$ref: "#/components/parameters/OrderId"]
    put:
      tags: [Buying]
      operationId: setNames
      summary: Put names on an order's tickets
      description: |
        For an event whose `names.required` is true. Until the order is paid, any name can be set.
        Afterwards `may.names.items` lists the indexes of those that can. The codes stay the same,
        and no mail is sent.
      security: [customer: [], orderKey: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TicketNames"}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/NamesRefused"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/tickets.pdf:
    parameters: [$ref: "#/components/parameters/OrderId"]
    get:
      tags: [Buying]
      operationId: downloadTickets
      summary: Download an order's tickets
      description: A page for each valid ticket, in the order's language.
      security: [customer: [], orderKey: []]
      responses:
        "200":
          description: The tickets.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/pdf: {}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `tickets_not_ready`: the order is unpaid, or its tickets are not signed yet.
            `codes_held`: the order's `codesAt` has yet to come.
            `no_tickets`: all of them were refunded or given away.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [codes_held, tickets_not_ready, no_tickets]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/receipt.pdf:
    parameters: [$ref: "#/components/parameters/OrderId"]
    get:
      tags: [Buying]
      operationId: downloadReceipt
      summary: Download an order's receipt
      description: The order's `receipt`, with any refunds so far, in the order's language.
      security: [customer: [], orderKey: []]
      responses:
        "200":
          description: The receipt.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/pdf: {}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`no_receipt`: the order has not been paid."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: no_receipt}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/tickets/{ticketId}/qr.svg:
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - {name: ticketId, in: path, required: true, schema: {type: string}}
    get:
      tags: [Buying]
      operationId: showTicketQr
      summary: Get a ticket's code as a picture
      description: A ticket that is void, or not signed yet, gets 404.
      security: [customer: [], orderKey: []]
      responses:
        "200":
          description: The QR code that the ticket's PDF has, with its white margin.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            image/svg+xml: {}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/transfers:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Buying]
      operationId: offerTransfer
      summary: Offer tickets to a friend
      description: |
        The friend is mailed a link that ends in `#transfer=TOKEN`. The buyer never sees that token.
        The tickets stay the buyer's until the friend accepts. A repeat of an open offer answers
        with that offer. The order's `may.transfer` says whether this is allowed.
      security: [customer: [], orderKey: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [ticketIds, email]
              properties:
                ticketIds: {type: array, minItems: 1, maxItems: 1000, items: {type: string}}
                email: {type: string, description: The friend's.}
      responses:
        "201":
          description: The offer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Transfer"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `order_not_paid`: the order is not `PAID`.
            - `transfers_closed`: the event forbids transfers, or they have ended.
            - `ticket_unavailable`: `ticketIds` are used, void, offered, given, or not this order's.
            - `too_many_offers`: from this order, or to this mailbox within a day.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [order_not_paid, transfers_closed, ticket_unavailable, too_many_offers]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/transfers/{transferId}:
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - {name: transferId, in: path, required: true, schema: {type: string}}
    delete:
      tags: [Buying]
      operationId: withdrawTransfer
      summary: Withdraw an offer
      description: A repeat changes nothing.
      security: [customer: [], orderKey: []]
      responses:
        "200":
          description: The transfer, which has ended.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Transfer"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `transfer_accepted`: only the friend or staff can give these tickets back.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [transfer_accepted]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /transfers/me:
    get:
      tags: [Buying]
      operationId: showTransfer
      summary: Show a friend what they are offered, or hold
      description: It changes nothing.
      security: [transferToken: []]
      responses:
        "200":
          description: The transfer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReceivedTransfer"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /transfers/accept:
    post:
      tags: [Buying]
      operationId: acceptTransfer
      summary: Accept an offer
      description: |
        The offered tickets become void, and the friend gets new ones, whose `code` is null until
        they are signed. Those are then mailed too. A repeat changes nothing.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [token]
              properties:
                token: {type: string, description: From the mail's link.}
                names:
                  description: Where `needsNames`, one for each of `items`, of up to 200 bytes.
                  type: array
                  items: {type: string}
                language: {type: string, description: Of the friend's mails and PDF. By default the order's.}
      responses:
        "200":
          description: The friend's tickets.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReceivedTransfer"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "403":
          description: "`barred`: staff have barred the friend's address."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: barred}}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `transfer_ended`: the offer is not open, and `transferStatus` says why.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [transfer_ended]}}
        "422":
          description: |
            - `invalid_request`: a field is missing or wrong.
            - `names_needed`: `names` must have `count` names.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [invalid_request, names_needed]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /transfers/decline:
    post:
      tags: [Buying]
      operationId: declineTransfer
      summary: Decline an offer, or give its tickets back
      description: |
        Accepted tickets that are unused become void, and the buyer gets new ones. That is allowed
        also after transfers have ended. A repeat changes nothing.
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [token]
              properties:
                token: {type: string, description: From the mail's link.}
      responses:
        "200":
          description: The transfer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReceivedTransfer"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `nothing_to_return`: all of the friend's tickets are used or void.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [nothing_to_return]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /transfers/me/names:
    put:
      tags: [Buying]
      operationId: setTransferredNames
      summary: Change the names on a friend's tickets
      description: As `setNames`, for the `items` that `mayName` lists.
      security: [transferToken: []]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TicketNames"}
      responses:
        "200":
          description: The transfer.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/ReceivedTransfer"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/NamesRefused"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /transfers/me/tickets.pdf:
    get:
      tags: [Buying]
      operationId: downloadTransferredTickets
      summary: Download a friend's tickets
      description: A page for each valid ticket, with no price.
      security: [transferToken: []]
      responses:
        "200":
          description: The tickets.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/pdf: {}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `no_tickets`: the friend has no valid, signed ticket.
            `codes_held`: `codesAt` has yet to come.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [no_tickets, codes_held]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /transfers/me/tickets/{ticketId}/qr.svg:
    parameters: [{name: ticketId, in: path, required: true, schema: {type: string}}]
    get:
      tags: [Buying]
      operationId: showTransferredTicketQr
      summary: Get a friend's code as a picture
      description: A ticket that is void, or has no `code` yet, gets 404.
      security: [transferToken: []]
      responses:
        "200":
          description: The QR code.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            image/svg+xml: {}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/exchange:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Buying]
      operationId: exchangeOrder
      summary: Move a timed-entry order to another slot
      description: |
        All the order's valid tickets move, priced as they would be today, with its tiers, its code
        and its rate of tax. It keeps its id, key and reference, and gets new tickets. The order's
        `may.exchange` has `until`, any `obstacle` (one of the codes below), and the
        `pendingOrderId` of a difference that waits to be paid.

        A slot that costs the same or less is changed at once, and any difference is refunded. For a
        dearer one the answer is a `PENDING` order for the difference, which holds the new places.
        Pay or release it as any order. It replaces an earlier one. If the order has changed by the
        time that it is paid, the payment is refunded with the reason `order_changed`.

        Where the event has a waiting room, send a running turn's `accessToken` as `X-Queue-Token`.
        A `dryRun` needs none, and does not check that there is room.
      security: [customer: [], orderKey: []]
      parameters:
        - name: Idempotency-Key
          in: header
          description: |
            Scoped to the order. Without one a repeat is harmless too, unless the order has moved
            again meanwhile.
          schema: {type: string, minLength: 1, maxLength: 255}
        - {name: X-Queue-Token, in: header, schema: {type: string}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [slot]
              properties:
                slot: {$ref: "#/components/schemas/SlotId"}
                dryRun: {type: boolean, default: false, description: Only says what it would cost.}
                expectedDifference:
                  description: Nothing is changed if the difference is another.
                  type: integer
      responses:
        "200":
          description: The order in its new slot or, for a `dryRun`, the quote.
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Order"
                  - type: object
                    additionalProperties: false
                    required: [slot, difference, currency, items]
                    properties:
                      slot: {$ref: "#/components/schemas/SlotId"}
                      difference: {type: integer, description: Below 0 if it would be refunded.}
                      currency: {$ref: "#/components/schemas/Currency"}
                      items: {$ref: "#/components/schemas/OrderFacts/properties/items"}
        "201": {$ref: "#/components/responses/Order"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403":
          description: |
            - `not_admitted`: it needs a running turn that has served no other buyer's change.
            - `barred`: the buyer may not buy for this event.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [not_admitted, barred]}}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `exchanges_closed`: the event allows no change, or its deadline has passed.
            - `not_timed_entry`, `order_not_paid`, `ticket_used`, `event_cancelled`: it cannot move.
            - `office_order`, `ticket_transferred`, `payment_reversed`, `too_many_exchanges`: only
              staff can move it.
            - `ticket_returned`: a ticket is handed back for the waiting list. Take it back first.
            - `not_on_sale`, `not_enough_places`, `tier_not_offered`: the slot cannot take the party.
            - `price_changed`: it costs `difference`, which is not `expectedDifference`.
            - `hold_allowance_spent`: unpaid changes have held places for too long. Ask after `until`.
            - `waiting_list`: the slot's free places go to its waiting list first.
            - `same_slot`: a `dryRun` named the order's own slot.
          content:
            application/problem+json:
              schema:
                type: object
                required: [type, title, status, code, detail]
                properties:
                  code:
                    enum: [exchanges_closed, not_timed_entry, order_not_paid, ticket_used,
                           event_cancelled, office_order, ticket_transferred, payment_reversed,
                           ticket_returned,
                           too_many_exchanges, not_on_sale, not_enough_places, tier_not_offered,
                           price_changed, hold_allowance_spent, same_slot, waiting_list]
                  difference: {type: integer}
                  until: {$ref: "#/components/schemas/Time"}
        "422":
          description: |
            `invalid_request`, also for an unknown `slot`; `idempotency_key_reused`; or `tier_rule`,
            as for a hold.
          content:
            application/problem+json:
              schema:
                type: object
                required: [type, title, status, code, detail]
                properties: {code: {enum: [invalid_request, idempotency_key_reused, tier_rule]}}
        "429": {$ref: "#/components/responses/RateLimited"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/checkout:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Buying]
      operationId: beginCheckout
      summary: Start a payment
      description: |
        Send the buyer to `paymentUrl`; a repeat gets the same one while that page is open. It closes
        at the order's `payBy`. A page of Stripe's lasts 23 hours at most, and a repeat then makes
        another. A free order is paid at once, and its `paymentUrl` is the order's page.

        Stripe returns the buyer to `/?event=ID#order=ID` under `ONSALE_PUBLIC_URL`, without the
        order's key. A checkout that waits 3 s for its call to Stripe, or 10 s for the answer, gets
        503: repeat it until `payBy`.
      security: [customer: [], orderKey: []]
      responses:
        "200":
          description: Where the buyer goes next.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                required: [paymentUrl, status]
                properties:
                  paymentUrl: {type: string}
                  status: {enum: [PENDING, PAID]}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `order_not_pending`: the order is expired, cancelled, paid or refunded.
            - `payment_closed`: the order's `payBy` has passed, or its `exchangeOf` has changed since.
            - `names_missing`: the event needs a name on each ticket. See `setNames`.
            - `no_payment_provider`: `ONSALE_PAYMENT_PROVIDER` is not set.
            - `amount_not_payable`: Stripe cannot charge so fine a fraction of the currency.
            - `rehearsal`: the event is a rehearsal, which takes no money.
            - `invoice`: the order is an invoice, which is paid to the box office.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [order_not_pending, payment_closed, no_payment_provider,
                           names_missing, amount_not_payable, rehearsal, invoice]
        "502":
          description: "`provider_refused`: Stripe refused the key, the currency or the amount."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: provider_refused}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/refund:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Buying]
      operationId: refundOwnOrder
      summary: Give tickets back for a refund
      description: |
        Allowed while the order has `may.refund`: until a postponement's deadline, or where the event's
        `exchanges.refunds` lets fans cancel. The whole price, with fees, goes back to whoever paid.
        Either all of the tickets are refunded or none is. Those that are void already are passed
        over, so a repeat changes nothing.
      security: [customer: [], orderKey: []]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ticketIds:
                  description: By default, every valid ticket.
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items: {type: string, format: uuid}
                dryRun: {type: boolean, default: false, description: Only checks it and names the sum.}
      responses:
        "200":
          description: The order as it now is or, for a dry run, what would be refunded.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                oneOf:
                  - $ref: "#/components/schemas/Order"
                  - type: object
                    additionalProperties: false
                    required: [ticketIds, amount, currency]
                    properties:
                      ticketIds: {type: array, items: {type: string, format: uuid}}
                      amount: {$ref: "#/components/schemas/Money"}
                      currency: {$ref: "#/components/schemas/Currency"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `order_not_paid`: there is nothing to refund.
            - `refunds_closed`: the event offers this order no refund, or no longer.
            - `event_cancelled`: the tickets are being refunded anyway.
            - `ticket_used`, `ticket_transferred`, `ticket_replaced`: the `ticketIds` have been let in,
              are a friend's, or have been replaced by others.
            - `ticket_returned`: the `ticketIds` are handed back for the waiting list.
            - `tier_needed`: the `ticketIds` would be left without the ticket that their tier needs.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [order_not_paid, refunds_closed, event_cancelled, ticket_used,
                           ticket_transferred, ticket_replaced, ticket_returned, tier_needed]
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/returns:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Buying]
      operationId: returnTickets
      summary: Hand tickets back for the waiting list
      description: |
        Allowed while the order has `may.return`. The tickets stay valid until someone on the list has
        paid for their places, and then their whole price goes back to whoever paid. Either all are
        handed back or none is. A repeat changes nothing.
      security: [customer: [], orderKey: []]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [ticketIds]
              properties:
                ticketIds: {type: array, minItems: 1, maxItems: 1000, items: {type: string, format: uuid}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `order_not_paid`, `office_order`: the order is not paid, or the box office issued it.
            - `returns_closed`: the event takes no returns, or no longer.
            - `ticket_used`, `ticket_transferred`: the `ticketIds` have been let in, or are given or offered to a friend.
            - `ticket_unavailable`: the `ticketIds` are void.
            - `tier_needed`: the `ticketIds` would be kept without the ticket that their tier needs.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [order_not_paid, office_order, returns_closed, ticket_used, ticket_transferred,
                           ticket_unavailable, tier_needed]
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Buying]
      operationId: takeBackReturns
      summary: Take returned tickets back
      description: |
        Either all of `ticketIds` are taken back or none is. Without them, it takes back all that are
        not on offer. A repeat changes nothing.
      security: [customer: [], orderKey: []]
      requestBody:
        content:
          application/json:
            schema:
              type: object
              properties:
                ticketIds: {type: array, minItems: 1, maxItems: 1000, items: {type: string, format: uuid}}
      responses:
        "200": {$ref: "#/components/responses/Order"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `ticket_on_offer`: the `ticketIds` are offered to someone else, until that offer ends.
            - `ticket_unavailable`: the `ticketIds` are void.
            - `tier_needed`: the `ticketIds` would be kept without the ticket that their tier needs.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [ticket_on_offer, ticket_unavailable, tier_needed]
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/demo-payment/{token}:
    description: The demo provider's `paymentUrl`. It is 404 under any other provider.
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - {name: token, in: path, required: true, schema: {type: string}}
    get:
      tags: [Buying]
      operationId: showDemoPayment
      summary: Show the demo payment page
      security: []
      responses:
        "200":
          description: A form to pay or decline or, once the page has closed, a link to the order.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            text/html:
              schema: {type: string}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    post:
      tags: [Buying]
      operationId: makeDemoPayment
      summary: Pay or decline on the demo payment page
      description: Declining releases the order. Once the page has closed, neither does anything.
      security: []
      requestBody:
        required: true
        content:
          application/x-www-form-urlencoded:
            schema:
              type: object
              required: [choice]
              properties: {choice: {enum: [pay, decline]}}
      responses:
        "303":
          description: On to the order's page.
          headers:
            Location: {required: true, schema: {type: string}}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /webhooks/stripe:
    post:
      tags: [Buying]
      operationId: takeStripeEvent
      summary: Take one of Stripe's events
      description: |
        Events may repeat and come in any order. The route is 404 unless the provider is Stripe.
      security: []
      parameters:
        - name: Stripe-Signature
          in: header
          required: true
          description: Made with `ONSALE_STRIPE_WEBHOOK_SECRET`, within 5 minutes of now.
          schema: {type: string}
      requestBody:
        required: true
        content:
          application/json:
            schema: {type: object}
      responses:
        "200":
          description: What became of the payment; `ignored` if the event tells of none of ours.
          content:
            application/json:
              schema:
                type: object
                required: [outcome]
                properties: {outcome: {type: string}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /orders/{id}/confirm:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Buying]
      operationId: confirmOrder
      summary: Take a payment notice
      description: |
        An authentic, well-formed notice is stored once and gets 200, even for an unknown order; a
        repeat gets the same answer. Money is either applied or owed back. An applied payment ends
        the buyer's turn. One that is up to two minutes late is applied if all its seats are still
        free and on sale, within the customer's limit. In an area or a slot, any places will do.

        A `reversed` notice says that `amount` of the payment was taken back. Once all of it has
        gone back, its tickets are void and nothing is due. A part is flagged. It may come before
        the payment's own notice, which then buys nothing and releases the hold.

        A success after a failure under one `paymentId` is judged as a new notice. A payment of the
        wrong amount or currency leaves the order pending.
      security: [webhook: []]
      parameters:
        - {name: webhook-id, in: header, required: true, schema: {type: string}}
        - name: webhook-timestamp
          in: header
          required: true
          description: Unix seconds, within 5 minutes of now.
          schema: {type: integer}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/PaymentNotice"}
      responses:
        "200":
          description: What became of the notice.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/PaymentOutcome"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `payment_id_reused`: the id is known with another order, amount or currency. The notice
            has no effect, and shows in the audit.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: payment_id_reused}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events:
    get:
      tags: [Operating]
      operationId: listAllEvents
      summary: List the events, drafts too
      security: [admin: []]
      x-role: viewer
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of events, by id, each with its `state`. Rehearsals are left out.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [events, next]
                properties:
                  events: {type: array, items: {$ref: "#/components/schemas/Event", required: [state]}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showSettings
      summary: Show an event's settings
      description: The reply can be sent back with PUT as it is.
      security: [admin: []]
      x-role: viewer
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    put:
      tags: [Operating]
      operationId: putEvent
      summary: Create an event (201), or replace its settings (200)
      description: Whatever is left out takes its default. A change takes effect within 3 s.
      security: [admin: []]
      x-role: manager
      parameters: [$ref: "#/components/parameters/OnlyIfNew"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Settings", required: [name, currency]}
            example: {name: Summer Tour, currency: EUR, queue: {maxActive: 2000}}
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        "201": {$ref: "#/components/responses/Settings"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/SettingFixed"}
        "412": {$ref: "#/components/responses/AlreadyExists"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    patch:
      tags: [Operating]
      operationId: patchEvent
      summary: Change some of an event's settings
      description: A JSON merge patch (RFC 7396) of the settings, where null restores a default.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/SettingsPatch"}
            example: {queue: {paused: true, message: Back in five minutes.}}
          application/json:
            schema: {$ref: "#/components/schemas/SettingsPatch"}
      responses:
        "200": {$ref: "#/components/responses/Settings"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/SettingFixed"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: deleteEvent
      summary: Delete an event that has sold nothing
      description: |
        The event is hidden at once, with its line ended, and the answer comes when all of it is gone,
        a few seconds later. A deletion that is cut short finishes by itself. Unpaid orders that have
        ended go with the event, and a later payment for one is owed back.

        The id can be used again. No `queueId` or `accessToken` of the old event counts for the new.
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: The event is gone.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `has_payments`: a payment was recorded, even a failed, free or refunded one.
            - `has_entries`: fans wait for the result of its ballot.
            - `has_holds`: a hold or an invoice is running, or a page at Stripe can still be paid.
            - `in_tour`: it is a night of a tour. Take it out of the tour first.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [has_payments, has_holds, has_entries, in_tour]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/picture:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showPictureToOperator
      summary: Get an event's picture, also of a draft
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The file, as it was stored.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content: {image/png: {}, image/jpeg: {}, image/webp: {}}
        "204": {description: The event has no picture.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    put:
      tags: [Operating]
      operationId: putPicture
      summary: Set an event's picture
      description: The body is the file, of up to 1 MiB. Its bytes tell its type, whatever `Content-Type` says.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content: {image/png: {}, image/jpeg: {}, image/webp: {}}
      responses:
        "200":
          description: It is stored.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [picture]
                properties:
                  picture: {type: string, description: "Its path, as the event now gives it."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "415":
          description: |
            `unsupported_media_type`: the body is not a PNG, JPEG or WebP file.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [unsupported_media_type]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: deletePicture
      summary: Remove an event's picture
      description: Caches that have it may go on serving it at its old address.
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: The event has no picture now.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/availability:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showAvailabilityToOperator
      summary: Count what is left, also of a draft
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: As the public route gives it.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Availability"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/calendar:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showCalendarToOperator
      summary: Show the days of timed entry, also of a draft
      security: [admin: []]
      x-role: viewer
      parameters:
        - name: from
          in: query
          description: By default today, or the first slot's day if that is later.
          schema: {$ref: "#/components/schemas/Date"}
        - name: to
          in: query
          description: Included. By default the last slot's day.
          schema: {$ref: "#/components/schemas/Date"}
      responses:
        "200":
          description: As the public route gives it, with each day's counts.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Calendar"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/seats:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: listSeatStatuses
      summary: List the seats, each with its status
      security: [admin: []]
      x-role: viewer
      parameters:
        - $ref: "#/components/parameters/Section"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of seats, best first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [seats, next]
                properties:
                  seats: {type: array, items: {$ref: "#/components/schemas/SeatWithStatus"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    put:
      tags: [Operating]
      operationId: putSeats
      summary: Replace the seat map, all or nothing
      description: |
        Seats are matched by id, so holds, sales and the operator's blocks are kept, and orders keep
        their prices. A file may have a million places. A CSV's header names its columns, in any
        order and letter case:

        | Column | Holds |
        |---|---|
        | `section` | Required, unless the option `section` gives it. |
        | `price` | In major units, as people type it: `49.50`, `49,50 €`. Without it, give `prices`. |
        | `category` | A name in `prices`. |
        | `currency` | Optional. A line in another currency than the event's is refused. |
        | `number` or `seat` | Required unless there is an `id` or a `quantity`. |
        | `row` | Optional. |
        | `id` | Up to 190 bytes. By default the section, row and number, joined by hyphens. |
        | `quantity` | Makes the line a standing area of so many places. |
        | `rank` | The lowest is the best. By default the file's order. |
        | `x`, `y` | The seat's position on a map. |
        | `row part` | Seats in different parts of a row are never neighbours. A download has it. |
        | `tags` | Words to show. An `accessible` seat is chosen only for those who ask. |
        | `accessible` or `wheelchair` | A yes does what that tag does. |
        | `blocked` | Keeps the seat off sale. |
        | `status`, `available` | A seat that is `sold`, `held` or the like, or not available, is blocked. |
      security: [admin: []]
      x-role: manager
      parameters:
        - name: dryRun
          in: query
          description: Stores nothing, and says what would change.
          schema: {type: boolean, default: false}
        - name: planVersion
          in: query
          description: |
            That of the dry run. The import is then refused if the places, their prices or their
            blocks have changed since. Sales do not count.
          schema: {type: integer, minimum: 0}
        - name: mixed
          in: query
          description: Lets an event that has only slots have seats or standing areas too.
          schema: {type: boolean, default: false}
        - name: preview
          in: query
          description: Adds `map` to the reply.
          schema: {type: boolean, default: false}
        - name: encoding
          in: query
          description: |
            A name that iconv knows, such as `Windows-1252` or `CP932`. A byte order mark overrides
            it. With neither, the file must be UTF-8.
          schema: {type: string}
        - name: prices
          in: query
          description: |
            A CSV's prices in minor units, by category or else by section, as JSON:
            `{"Stalls": 4500, "House": null}`. `null` keeps those places off sale.
          schema: {type: string}
        - name: section
          in: query
          description: The section of every place, for a CSV without that column.
          schema: {type: string}
        - name: delimiter
          in: query
          description: |
            `comma`, `semicolon`, `tab`, `pipe`, or the character itself. By default it is found
            from the header, or from a `sep=` line.
          schema: {type: string}
        - name: columns
          in: query
          description: |
            Maps the venue's own headers to the columns above: `price=Preis,row=Reihe`, or
            `{"Preis": "price"}`. `ignore=Number` drops a column.
          schema: {type: string}
      requestBody:
        required: true
        content:
          text/csv:
            schema: {type: string}
            example: |
              section,number,price
              A,12,49.50
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [plan, prices]
              properties:
                plan: {type: object, description: A pretix seating plan.}
                prices:
                  description: By the plan's category. `null` leaves its seats out.
                  type: object
                  additionalProperties:
                    oneOf: [$ref: "#/components/schemas/Money", type: "null"]
      responses:
        "200":
          description: The places are stored, or in a dry run would be.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required:
                  [places, warnings, warningDetails, dryRun, changes, sections, prices, headings, planVersion]
                properties:
                  planVersion: {$ref: "#/components/schemas/Count", description: To send with the import.}
                  headings: {type: array, items: {type: string}, description: A CSV's own.}
                  warningDetails:
                    description: One for each of `warnings`.
                    type: array
                    items:
                      $ref: "#/components/schemas/Finding"
                      required: [reason]
                  prices:
                    description: |
                      So many places of a section cost `was`, and get `price`. The one is null for
                      those that are added, and the other for those that are removed. Removals come
                      first, and then changes of price. It has at most 10,000 entries.
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [section, standing, places, was, price]
                      properties:
                        section: {type: string}
                        standing: {type: boolean}
                        places: {$ref: "#/components/schemas/Count"}
                        was: {type: [integer, "null"]}
                        price: {type: [integer, "null"]}
                  places: {$ref: "#/components/schemas/Count"}
                  sections:
                    description: |
                      Each section that has seats. A run is an unbroken stretch of seats side by
                      side, within which best available keeps a party.
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [name, seats, runs]
                      properties:
                        name: {type: string}
                        seats: {$ref: "#/components/schemas/Count"}
                        runs: {$ref: "#/components/schemas/Count"}
                  warnings: {type: array, items: {type: string}}
                  dryRun: {type: boolean}
                  map:
                    description: With `preview`, the file's seats as they were read.
                    $ref: "#/components/schemas/SeatColumns"
                    maxProperties: 9
                    required: [blocked]
                    properties:
                      blocked: {type: array, items: {type: boolean}}
                  changes:
                    type: object
                    required: [added, removed, changed]
                    maxProperties: 3
                    additionalProperties: {$ref: "#/components/schemas/Count"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `seats_in_use`: held or sold places would go. `seats` names the areas, and up to 100 of
            the seats. `plan_changed`: see `planVersion`. `timed_entry`: see `mixed`.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                oneOf:
                  - {required: [seats], properties: {code: {const: seats_in_use}}}
                  - properties: {code: {enum: [plan_changed, timed_entry]}}
        "413":
          description: |
            `body_too_large`: the file is past the limits.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: body_too_large}}
        "415":
          description: "`unsupported_media_type`: the body is neither CSV nor JSON."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: unsupported_media_type}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/seats.csv:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: downloadSeats
      summary: Download the seats and standing areas as a seat file
      description: |
        Importing it again changes nothing. No cell is one that a spreadsheet would run.
      security: [admin: []]
      x-role: manager
      responses:
        "200":
          description: The file, in UTF-8 with a byte order mark.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            text/csv:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/seating:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showSeating
      summary: Count each section and standing area, and give each seat's status
      description: |
        The counts are exact, and of one moment. A section has an entry for each of its prices.
      security: [admin: []]
      x-role: viewer
      parameters:
        - name: mapVersion
          in: query
          description: Leaves `map` out if it still has this version.
          schema: {type: integer, minimum: 0}
      responses:
        "200":
          description: The seating.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [planVersion, mapVersion, hasSlots, sections, areas, statuses, map]
                properties:
                  planVersion: {$ref: "#/components/schemas/Count"}
                  mapVersion: {$ref: "#/components/schemas/Count"}
                  hasSlots: {type: boolean}
                  sections: {type: array, items: {$ref: "#/components/schemas/PlacesByStatus"}}
                  areas:
                    type: array
                    items:
                      allOf: [$ref: "#/components/schemas/PlacesByStatus", $ref: "#/components/schemas/Area"]
                  statuses:
                    description: The first letter of each seat's status, in the order of the map.
                    type: string
                    pattern: "^[AHSB]*$"
                  map:
                    oneOf: [$ref: "#/components/schemas/SeatColumns", type: "null"]
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/sections:
    parameters: [$ref: "#/components/parameters/EventId"]
    patch:
      tags: [Operating]
      operationId: repriceSection
      summary: Change the price of a section's seats
      description: |
        It is safe during the sale. Holds and orders keep the prices that they have.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [section, price]
              properties:
                section: {type: string}
                price: {$ref: "#/components/schemas/Money"}
                was: {$ref: "#/components/schemas/Money", description: Only the seats that cost this.}
            example: {section: A, price: 5500}
      responses:
        "200":
          description: How many seats have a new price.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [changed]
                properties:
                  changed: {$ref: "#/components/schemas/Count"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `unknown_section`; `several_prices`, so `was` is needed; or `plan_changed`, as no seat there
            costs `was`.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [unknown_section, several_prices, plan_changed]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/areas:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: addArea
      summary: Add a standing area
      description: |
        Its id is its section, with `/accessible` added if it is so. Best available ranks it last.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [section, quantity, price]
              properties:
                section: {type: string}
                quantity: {type: integer, minimum: 1, maximum: 1000000}
                price: {$ref: "#/components/schemas/Money"}
                accessible: {type: boolean, default: false}
            example: {section: Lawn, quantity: 800, price: 3500}
      responses:
        "201":
          description: The area.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Area"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `area_exists`; `too_many_places`; or `timed_entry`, as the event has only slots.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [area_exists, too_many_places, timed_entry]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    patch:
      tags: [Operating]
      operationId: changeArea
      summary: Resize, reprice or remove a standing area
      description: |
        A `quantity` of 0 removes it. Holds and orders keep the prices that they have.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [area]
              properties:
                area: {type: string}
                quantity: {type: integer, minimum: 0, maximum: 1000000}
                price: {$ref: "#/components/schemas/Money"}
            example: {area: Lawn, quantity: 900}
      responses:
        "200":
          description: The area.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Area"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `unknown_area`; `too_many_places`; or `places_in_use`, as `least` are held or sold.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [unknown_area, too_many_places, places_in_use]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/blocks:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: changeBlocks
      summary: Take places off sale, or put them back, all or none
      description: |
        It is safe to repeat, also during the sale, and may name 10,000 seats. A new seat file undoes
        none of these blocks, but blocks again what it marks as `blocked` itself.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/BlockChange"}
            example: {seats: [A-12, A-13], blocked: true}
      responses:
        "200":
          description: The change is made.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [blocked]
                properties:
                  blocked:
                    $ref: "#/components/schemas/Count"
                    description: How many of those seats, or of that area or slot, are blocked.
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `places_in_use`: those in `seats` are held or sold; or so many of the area's or slot's
            places are, that only `most` can be blocked.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: places_in_use}}
                oneOf: [required: [seats], required: [most]]
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/codes:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: listCodes
      summary: List the promo codes and personal codes, and their uses
      security: [admin: []]
      x-role: manager
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
        - {name: lane, in: query, description: Only this lane's codes., schema: {type: string}}
      responses:
        "200":
          description: A page, the oldest first. It ends early once it names 100,000 customers.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [codes, next]
                properties:
                  codes: {type: array, items: {$ref: "#/components/schemas/Code"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    post:
      tags: [Operating]
      operationId: addCodes
      summary: Add promo codes or personal codes with the same terms, all or none
      description: |
        The body may have 64 MiB. A 422's `errors` name the items of `codes`, counted from 1, that
        are blank, too long, in the list twice, or added already: their `reason` is `blank_code`,
        `unreadable_code`, `code_repeated` or `code_exists`. A repeat of `generate` makes
        more codes. A tour or a site takes only personal codes, which have a `lane`.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/NewCodes"}
            example: {codes: [EARLY-7K2Q], percentOff: 20, uses: 500}
      responses:
        "201":
          description: They are added.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [added]
                properties:
                  added: {$ref: "#/components/schemas/Count"}
                  codes: {type: array, items: {type: string}, description: If they were generated.}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`other_line`: the event is a night of a tour. Give the tour the personal codes."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: other_line}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/codes/end:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: endCodes
      summary: End codes now, all or none
      description: |
        Holds that have one already can be paid until they lapse. It is safe to repeat. A 422's
        `errors` name the items that were never added, with the `reason` `unknown_code`.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [codes]
              properties:
                codes: {$ref: "#/components/schemas/CodeList"}
      responses:
        "200":
          description: They have ended.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [ended]
                properties:
                  ended: {$ref: "#/components/schemas/Count"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/tours/{id}/codes:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1codes"
  /admin/tours/{id}/codes/end:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1codes~1end"
  /admin/sites/{id}/codes:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1codes"
  /admin/sites/{id}/codes/end:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1codes~1end"

  /admin/events/{id}/slots:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: listSlotCounts
      summary: List the time slots, each with what its capacity has gone to
      security: [admin: []]
      x-role: viewer
      parameters:
        - $ref: "#/components/parameters/Date"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of slots, earliest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [slots, next]
                properties:
                  slots: {type: array, items: {$ref: "#/components/schemas/SlotWithCounts"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    post:
      tags: [Operating]
      operationId: addSlots
      summary: Add a slot for each of the times on each open day
      description: |
        A slot that exists is left as it is, so adding twice adds nothing. If a change of the clocks
        skips or repeats one of the local times, nothing is added, and the 422 lists them in
        `times`. Slots that were over before today are left out, and with no others it is a 422. So is
        a tier whose name reads like a list. One request may add 100,000 slots. An event can have a million slots, with a billion
        places in all.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SlotPlan"}
            example:
              from: "2027-03-01"
              to: "2027-03-31"
              times: ["10:00", "10:30"]
              minutes: 30
              capacity: 120
              prices: {adult: 2500, child: 1200, infant: 0}
      responses:
        "201":
          description: The slots exist.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [added, existing, differing, past, places]
                properties:
                  added: {$ref: "#/components/schemas/Count"}
                  existing: {$ref: "#/components/schemas/Count"}
                  differing:
                    $ref: "#/components/schemas/Count"
                    description: |
                      Slots that were left as they are, though they are closed, have other terms, or
                      are open on a date in `except`.
                  past: {$ref: "#/components/schemas/Count", description: Left out.}
                  places: {$ref: "#/components/schemas/Count", description: Of those added.}
        "409":
          description: The event has seats or standing areas and no slot yet, or is cancelled.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [seated_event, event_cancelled]}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    patch:
      tags: [Operating]
      operationId: changeSlotRange
      summary: Change the slots of a range of dates, all or none
      description: |
        It is refused with 422 if it changes no field, chooses no slot, or has `times` at which
        none of the chosen slots starts. Those are listed in `unknownTimes`.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SlotRangeChange"}
            example:
              from: "2027-03-01"
              to: "2027-03-31"
              weekdays: [sat, sun]
              prices: {adult: 2900}
      responses:
        "200":
          description: The slots are changed.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [changed]
                properties:
                  changed:
                    $ref: "#/components/schemas/Count"
                    description: How many slots are now different.
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/CapacityInUse"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/delete-slots:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: deleteSlots
      summary: Delete the slots of a range of dates, all or none
      description: The range is read, and refused, as it is for a change.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [from, to]
              properties:
                from: {$ref: "#/components/schemas/Date"}
                to: {$ref: "#/components/schemas/SlotPlan/properties/to"}
                weekdays: {$ref: "#/components/schemas/SlotPlan/properties/weekdays"}
                times: {$ref: "#/components/schemas/SlotRangeChange/properties/times"}
                except: {$ref: "#/components/schemas/SlotRangeChange/properties/except"}
            example: {from: "2027-03-01", to: "2027-03-31", weekdays: [mon]}
      responses:
        "200":
          description: The slots are gone.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [deleted]
                properties:
                  deleted: {$ref: "#/components/schemas/Count"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`slot_in_use`: `slot` has places held, or has ever sold a ticket."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                required: [slot]
                properties: {code: {const: slot_in_use}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/slots/{slot}:
    parameters:
      - $ref: "#/components/parameters/EventId"
      - {name: slot, in: path, required: true, schema: {$ref: "#/components/schemas/SlotId"}}
    patch:
      tags: [Operating]
      operationId: changeSlot
      summary: Change a slot, also during its sale
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SlotChange"}
            example: {capacity: 150, prices: {adult: 2800}}
      responses:
        "200":
          description: The slot.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/SlotWithCounts"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/CapacityInUse"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/days/{date}:
    parameters:
      - $ref: "#/components/parameters/EventId"
      - {name: date, in: path, required: true, schema: {$ref: "#/components/schemas/Date"}}
    patch:
      tags: [Operating]
      operationId: changeDay
      summary: Change every slot of a day, all or none
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SlotChange"}
            example: {closed: true}
      responses:
        "200":
          description: The slots of the day.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [slots]
                properties:
                  slots: {type: array, items: {$ref: "#/components/schemas/SlotWithCounts"}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/CapacityInUse"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/cancel:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: cancelEvent
      summary: Cancel an event, a day or a slot, and refund and tell everyone
      description: |
        It cannot be undone, so ask with `dryRun` first. By the answer, the sale has stopped, holds
        and unpaid invoices have ended, and the door refuses the tickets. The refunds and the mails
        follow in the background. Cancelling a whole event spares its slots that are over.
      security: [admin: []]
      x-role: manager
      parameters:
        - name: Idempotency-Key
          in: header
          description: Scoped to the event. A repeat gets 202 with the same change as it now stands.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                message: {$ref: "#/components/schemas/Words", description: "Why. It is public, and required unless `dryRun`."}
                day: {$ref: "#/components/schemas/Date"}
                slot: {$ref: "#/components/schemas/SlotId"}
                refundUsed: {type: boolean, default: true, description: Whether tickets that have been used are refunded too.}
                maxAmount: {$ref: "#/components/schemas/Money", description: Nothing is cancelled if the refunds would come to more.}
                dryRun: {type: boolean, default: false}
                previewLanguage: {$ref: "#/components/schemas/PreviewLanguage"}
            example: {message: The singer is ill.}
      responses:
        "200":
          description: What a dry run would cancel.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                $ref: "#/components/schemas/MailPreview"
                required: [orders, tickets, usedTickets, amount, amountByHand, currency, holds, invoices]
                properties:
                  orders: {$ref: "#/components/schemas/Count"}
                  tickets: {$ref: "#/components/schemas/Count"}
                  usedTickets: {$ref: "#/components/schemas/Count", description: They are among `tickets` only with `refundUsed`.}
                  amount: {$ref: "#/components/schemas/Money", description: "The refunds, with fees and tax."}
                  amountByHand: {$ref: "#/components/schemas/Money", description: "The box office's part of it, which staff pay out."}
                  currency: {$ref: "#/components/schemas/Currency"}
                  holds: {$ref: "#/components/schemas/Count"}
                  invoices: {$ref: "#/components/schemas/Count", description: Those that are unpaid.}
        "202":
          description: It is cancelled, and the refunds have begun.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Change"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`already_cancelled`, or `amount_changed`: the refunds' `amount` is over `maxAmount`."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [already_cancelled, amount_changed]}}
        "422":
          description: "`invalid_request`, or `idempotency_key_reused` with another body."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [invalid_request, idempotency_key_reused]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/announcements:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: announce
      summary: Send a message to the ticket holders of an event, a day or a slot
      description: |
        Each address that holds a valid ticket gets one mail, in its own language. The orders made so
        far also show it, as `announcements`. With no `day` or `slot`, slots that are over are left out.
      security: [admin: []]
      x-role: manager
      parameters:
        - name: Idempotency-Key
          in: header
          description: Scoped to the event. A repeat gets 202 with the same change, and sends nothing.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                message: {$ref: "#/components/schemas/Words", description: "Plain text of up to 4,000 bytes. Required unless `dryRun`."}
                subject: {$ref: "#/components/schemas/Words", description: One line of up to 200 bytes.}
                day: {$ref: "#/components/schemas/Date"}
                slot: {$ref: "#/components/schemas/SlotId"}
                dryRun: {type: boolean, default: false}
                previewLanguage: {$ref: "#/components/schemas/PreviewLanguage", default: en}
            example: {subject: Bags, message: Bags larger than A4 cannot come in.}
      responses:
        "200":
          description: Whom a dry run would reach, and with what.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                $ref: "#/components/schemas/MailPreview"
                required: [orders, tickets, recipients, withoutAddress, mail]
                properties:
                  orders: {$ref: "#/components/schemas/Count"}
                  tickets: {$ref: "#/components/schemas/Count"}
        "202":
          description: It is being sent.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Change"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422":
          description: "`invalid_request`, or `idempotency_key_reused` with another body."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [invalid_request, idempotency_key_reused]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/postpone:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: postponeEvent
      summary: Give an event a new date, tell its ticket holders, and offer a refund
      description: |
        The date changes at once, and tickets stay valid. The doors, the end, `saleClosesAt`,
        `codesAt`, `transfers.until` and `names.until` move by as much as the start, except for a
        `saleClosesAt` or `codesAt` that has passed. If the new doors are over six hours away, tickets
        that have been used admit again.

        `startsAt` may be the present start, to tell of a date that was changed in the settings or to
        extend the deadline. A repeat of the latest postponement answers with it, and tells nobody again.
      security: [admin: []]
      x-role: manager
      parameters:
        - {name: Idempotency-Key, in: header, schema: {type: string, maxLength: 255}}
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [startsAt, refundsUntil]
              properties:
                startsAt: {type: string, format: date-time, description: In the future.}
                refundsUntil:
                  description: |
                    Until when orders made so far can be refunded by their buyers. It must be in the
                    future, and not after the doors open.
                  type: string
                  format: date-time
                message:
                  $ref: "#/components/schemas/Words"
                  description: For the mails and the event's public page. Only a dry run may leave it out.
                doorsAt: {type: string, format: date-time}
                endsAt: {type: string, format: date-time}
                dryRun: {type: boolean, default: false}
                previewLanguage: {$ref: "#/components/schemas/PreviewLanguage"}
      responses:
        "200":
          description: What a dry run would do. `amount` is what all the valid tickets are worth.
          content:
            application/json:
              schema:
                type: object
                $ref: "#/components/schemas/MailPreview"
                required: [orders, tickets, amount, currency, startsAt, formerStartsAt, refundsUntil,
                           moved, readmitted]
        "202":
          description: The date has changed, and the holders are being told.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Change"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `timed_entry`: slots cannot be postponed. Add others, and announce them or cancel the day.
            - `event_cancelled`: create a new event.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [timed_entry, event_cancelled]}}
        "422":
          description: "`invalid_request`, whose `field` names the time at fault, or `idempotency_key_reused`."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [invalid_request, idempotency_key_reused]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/changes:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: listChanges
      summary: An event's announcements, postponements and cancellations, with their progress
      security: [admin: []]
      x-role: viewer
      parameters: [$ref: "#/components/parameters/Limit"]
      responses:
        "200":
          description: The changes, the newest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [changes]
                properties:
                  changes: {type: array, items: {$ref: "#/components/schemas/Change"}}
                  mailsWaiting: {$ref: "#/components/schemas/Count", description: "The bulk mail of all events that has yet to go, counted up to 100,000."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/ballot:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showOperatorBallot
      summary: Show a ballot, with how many have entered
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The ballot.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ballot"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    put:
      tags: [Operating]
      operationId: putBallot
      summary: Set a ballot, move its window, or open a refused one again
      security: [admin: []]
      x-role: manager
      description: |
        From now until the draw, the public cannot buy and the line takes nobody. The close names the
        beacon's round. If it moves, the entrants are mailed, and `earlier` keeps what it was.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [opensAt, closesAt]
              properties:
                opensAt: {type: string, format: date-time}
                closesAt: {type: string, format: date-time, description: In the future.}
      responses:
        "200":
          description: The ballot.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ballot"}
        "409":
          description: |
            - `ballot_fixed`: it has closed.
            - `in_tour`: give the tour the ballot.
            - `timed_entry`: slots cannot have one.
            - `no_places`: add the event's places first.
            - `sale_ends_first`: the sale closes before the round.
            - `event_cancelled`: create a new event.
            - `is_rehearsal`: a rehearsal cannot have one.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [ballot_fixed, in_tour, timed_entry, no_places, sale_ends_first, event_cancelled, is_rehearsal]}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: removeBallot
      summary: Remove a ballot that nobody has entered
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: It is gone.}
        "409":
          description: |
            - `ballot_fixed`: it has closed.
            - `has_entries`: it has a confirmed entry.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [ballot_fixed, has_entries]}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/ballot/value:
    parameters: [$ref: "#/components/parameters/EventId"]
    put:
      tags: [Operating]
      operationId: typeBallotValue
      summary: Type in the beacon's value, which the relays have not given
      security: [admin: []]
      x-role: manager
      description: The draw starts at once, and cannot be repeated. The public sees that the value was typed.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [value]
              properties:
                value: {type: string, pattern: "^[0-9a-fA-F]{64}$", description: The round's `randomness`.}
      responses:
        "200":
          description: The ballot.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ballot"}
        "409":
          description: |
            - `not_waiting`: the ballot's state is not `waiting`.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [not_waiting]}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/tours/{id}/ballot:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1ballot"
  /admin/tours/{id}/ballot/value:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1ballot~1value"

  /admin/events/{id}/trend:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showTrend
      summary: Read the last five minutes of the event
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The line and the sales, the oldest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Trend"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/stats:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showStats
      summary: Count the line, the places and the orders
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The counts.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Stats"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/audit:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showAudit
      summary: Recount the promises from the rows
      description: It sees one moment, so it can run in the middle of a sale.
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The findings, also when there are problems.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Audit"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/orders.csv:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: exportSales
      summary: Export the sales, a row for each ticket
      description: |
        UTF-8 with a byte order mark, streamed. The columns are `orderId`, `ticketId`, `status`,
        `seat`, `section`, `row`, `number`, `slot`, `tier`, `price`, `currency`, `customerId`,
        `email`, `orderedAt` and `usedAt`; then `priceMajor`, `orderedAtLocal`, `usedAtLocal`,
        `timeZone` and `voidedAs`; then `faceValue`, `discount`, `fee`, `tax`, `code` (the promo
        code), `provider`, `paymentId`, `orderReference`, `ticketReference`, `receipt` and `name`. Text
        that a spreadsheet would run as a formula has an apostrophe before it. If the export fails
        midway, the reply ends without its last chunk. `price` and its parts are in minor units,
        and a void ticket keeps those that were paid. Tickets that were replaced are left out.
      security: [admin: []]
      x-role: manager
      responses:
        "200":
          description: The tickets, void ones too.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Content-Disposition: {required: true, schema: {type: string}}
          content:
            text/csv:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/payments.csv:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: exportPayments
      summary: Export every payment, refund and reversal
      description: |
        Written and streamed as `orders.csv` is. The columns are `kind`, `state`, `amount`,
        `amountMajor`, `currency`, `provider`, `providerId`, `paymentId`, `at`, `atLocal`,
        `timeZone`, `orderId`, `orderReference`, `receipt`, `applied`, `reason` and `id` (our own,
        of a refund or a reversal). `amount` is in minor units, and negative for money that leaves.

        | `kind` | `state` | `at` |
        |---|---|---|
        | `payment` | `received` | Stripe's time, or else when its notice came |
        | `refund` | `due` or `paid` | When it fell due, or was paid out (Stripe's time, once its event has come) |
        | `reversal` | `taken`, and a second row if it is `restored` | Stripe's time for the first, or else when we heard of each |
        | `adjustment` | `notCounted` | That of the payment's last reversal |

        An adjustment gives back what reversals would count twice, past the payment's amount, or in
        another currency. The rows whose `applied` is `true` add up to the settlement's `net`. The
        others come last, and add up to its `unapplied`, which is 0 unless money went back twice.
      security: [admin: []]
      x-role: manager
      responses:
        "200":
          description: The rows, payment by payment.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
            Content-Disposition: {required: true, schema: {type: string}}
          content:
            text/csv:
              schema: {type: string}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/settlement:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: getSettlement
      summary: Add up an event's takings
      description: It is read at one moment, and each of its lists adds up exactly to the whole.
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The settlement.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Settlement"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/tours:
    get:
      tags: [Operating]
      operationId: listTours
      summary: List the tours
      security: [admin: []]
      x-role: viewer
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of tours, by id, each with its `state`.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [tours, next]
                properties:
                  tours: {type: array, items: {$ref: "#/components/schemas/Tour", required: [state]}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/tours/{id}:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showTourSettings
      summary: Show a tour's settings
      description: The reply can be sent back with PUT as it is.
      security: [admin: []]
      x-role: viewer
      responses:
        "200": {$ref: "#/components/responses/TourSettings"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    put:
      tags: [Operating]
      operationId: putTour
      summary: Create a tour (201), or replace its settings (200)
      description: Whatever is left out takes its default. A change takes effect within 3 s.
      security: [admin: []]
      x-role: manager
      parameters: [$ref: "#/components/parameters/OnlyIfNew"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TourSettings", required: [name, events]}
            example: {name: Summer Tour, events: [lisbon, porto], maxPerCustomer: 4}
      responses:
        "200": {$ref: "#/components/responses/TourSettings"}
        "201": {$ref: "#/components/responses/TourSettings"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/SettingFixed"}
        "412": {$ref: "#/components/responses/AlreadyExists"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    patch:
      tags: [Operating]
      operationId: patchTour
      summary: Change some of a tour's settings
      description: A JSON merge patch (RFC 7396) of the settings, where null restores a default.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/SettingsPatch"}
          application/json:
            schema: {$ref: "#/components/schemas/SettingsPatch"}
      responses:
        "200": {$ref: "#/components/responses/TourSettings"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/SettingFixed"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: deleteTour
      summary: Delete a tour through which nobody has ordered
      description: |
        Its events stay, and at once sell by their own `saleOpensAt` and `queue` again.

        The answer comes a few seconds later, when nothing of its line is left. Only another tour can
        have the id again, and no token of the old one counts for it.
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: The tour is gone.}
        "409":
          description: "`has_orders`: one of its nights has an order, even one that has lapsed. `has_entries`: fans wait for the result of its ballot."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [has_orders, has_entries]}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/tours/{id}/trend:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showTourTrend
      summary: Read the last five minutes of the tour
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The line and the sales, the oldest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Trend"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/tours/{id}/stats:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showTourStats
      summary: Count the tour's line, and the places and orders of all its nights
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The counts.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Stats", required: [events]}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/sites:
    get:
      tags: [Operating]
      operationId: listSites
      summary: List the sites
      security: [admin: []]
      x-role: viewer
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of sites, by id, each with its `state`.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [sites, next]
                properties:
                  sites: {type: array, items: {$ref: "#/components/schemas/Site", required: [state]}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/sites/{id}:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showSiteSettings
      summary: Show a site's settings
      description: The reply can be sent back with PUT as it is.
      security: [admin: []]
      x-role: viewer
      responses:
        "200": {$ref: "#/components/responses/SiteSettings"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    put:
      tags: [Operating]
      operationId: putSite
      summary: Create a site (201), or replace its settings (200)
      description: Whatever is left out takes its default. A change takes effect within 3 s.
      security: [admin: []]
      x-role: manager
      parameters: [$ref: "#/components/parameters/OnlyIfNew"]
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/SiteSettings", required: [name, origins]}
            example: {name: The Shop, origins: ["https://shop.example"], queue: {maxActive: 200}}
      responses:
        "200": {$ref: "#/components/responses/SiteSettings"}
        "201": {$ref: "#/components/responses/SiteSettings"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/SettingFixed"}
        "412": {$ref: "#/components/responses/AlreadyExists"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    patch:
      tags: [Operating]
      operationId: patchSite
      summary: Change some of a site's settings
      description: A JSON merge patch (RFC 7396) of the settings, where null restores a default.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {$ref: "#/components/schemas/SettingsPatch"}
          application/json:
            schema: {$ref: "#/components/schemas/SettingsPatch"}
      responses:
        "200": {$ref: "#/components/responses/SiteSettings"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/SettingFixed"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: deleteSite
      summary: Delete a site
      description: |
        Take the check out of the site's proxy first, since it then gets 404.

        The answer comes a few seconds later, when nothing of its line is left. Only another site can
        have the id again, and no token of the old one counts for it.
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: The site is gone.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/sites/{id}/trend:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showSiteTrend
      summary: Read the last five minutes of the site
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The line and the sales, the oldest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Trend"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/sites/{id}/stats:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showSiteStats
      summary: Count those who wait, and those who are inside
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The counts.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [queue, admitted]
                properties:
                  queue: {$ref: "#/components/schemas/Stats/properties/queue"}
                  admitted: {$ref: "#/components/schemas/Stats/properties/admitted"}
                  admitterIsUp: {$ref: "#/components/schemas/Stats/properties/admitterIsUp"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/rehearsals/{id}:
    parameters: [$ref: "#/components/parameters/EventId"]
    put:
      tags: [Operating]
      operationId: putRehearsal
      summary: Make a rehearsal (201), or put off its deletion (200)
      description: |
        A rehearsal is an event that is not listed, sends no mail, reaches no payment provider and
        takes only notices whose `paymentId` starts with `rehearsal-`, for which it owes no refund.
        Any other notice may be real money, so it gets `refundDue` for an `unknown_order`.
        Every route of an event works on it. A repeat changes only `keptUntil`.

        A copy's slots keep their dates, so past ones stay off sale. To rehearse a draw, set a
        `saleOpensAt` that lies ahead. Refunds are settled from the start, and send no
        `refund-requested`. Tickets are signed for the rehearsal's id, and do not admit to the
        original.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              anyOf: [required: [copyOf], required: [settings]]
              properties:
                copyOf:
                  $ref: "#/components/schemas/EventId"
                  description: |
                    The event whose settings, places and blocks it gets. The copy is unsold, on sale
                    from now with no end, published, not paused, and has no lanes or picture.
                settings:
                  description: |
                    An event's settings. With `copyOf`, a merge patch of the copy's, which may not
                    change `currency` or `timeZone`.
                  type: object
                keepSeconds:
                  description: After so long, it is deleted.
                  type: integer
                  minimum: 1
                  maximum: 604800
                  default: 21600
            example: {copyOf: summer-tour, settings: {guests: true}}
      responses:
        "200": {$ref: "#/components/responses/Rehearsal"}
        "201": {$ref: "#/components/responses/Rehearsal"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `not_a_rehearsal`: a real event has this id.
            - `being_deleted`: a rehearsal whose deletion has begun has it.
            - `id_taken`, `id_retired`: a tour or a site has it, or has had it.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [not_a_rehearsal, being_deleted, id_taken, id_retired]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: deleteRehearsal
      summary: Take a step in deleting a rehearsal
      description: |
        The first step closes and hides it. Repeat the call until `deleted`, or leave the rest to the
        service. Messages that have not reached Kafka are dropped, and those that have stay there.
      security: [admin: []]
      x-role: manager
      responses:
        "200":
          description: The step was taken.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [deleted]
                properties:
                  deleted: {type: boolean, description: No event has this id now.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`not_a_rehearsal`: the event is real, and is left as it is."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: not_a_rehearsal}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders:
    get:
      tags: [Operating]
      operationId: findOrders
      summary: Find the orders that match all that is given
      security: [admin: []]
      x-role: support
      parameters:
        - $ref: "#/components/parameters/EventFilter"
        - name: q
          in: query
          description: |
            Words that are all part of the order's address, or of the box office's name, note or
            reference, in any case and with or without accents. Or four characters or more of its
            reference; six or more of the id of the order, a ticket, a payment or the customer; a
            ticket's code; or a seat that it has. A whole reference, order id, ticket id or code is
            answered from an index. Any other text reads all orders.
          schema: {type: string, maxLength: 500}
        - {name: customer, in: query, description: The JWT's `sub`., schema: {type: string}}
        - {name: email, in: query, description: In any letter case or spelling., schema: {type: string}}
        - name: reference
          in: query
          description: |
            An order's or a ticket's. Case, hyphens and spaces do not matter. O is read as 0, and I
            and L as 1.
          schema: {type: string}
        - name: payment
          in: query
          description: The `paymentId` of any of the order's payments, whatever its outcome.
          schema: {type: string}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of orders, the newest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [orders, next]
                properties:
                  orders: {type: array, items: {$ref: "#/components/schemas/OrderDossier"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders/{id}:
    parameters: [$ref: "#/components/parameters/OrderId"]
    get:
      tags: [Operating]
      operationId: showOrderDossier
      summary: Show an order with its buyer, payments, refunds and mails
      security: [admin: []]
      x-role: support
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders/{id}/refund:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Operating]
      operationId: refundOrder
      summary: Refund an order, or some of its tickets
      description: |
        Voids the tickets, frees their places and the customer's allowance, and owes their price,
        less what reversals have taken back. A ticket that is void already is passed over, so a
        repeat owes nothing more. The place of a ticket that has come in is blocked instead of
        freed. The order is `REFUNDED` once it has no valid ticket, whether or not money is owed.
        Free tickets owe nothing, and send no `refund-requested`.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                ticketIds:
                  description: By default all.
                  type: array
                  minItems: 1
                  maxItems: 1000
                  items: {type: string}
                payOut: {type: boolean, default: true, description: False voids and owes nothing.}
                keepFee:
                  description: |
                    Owes their price less the fee, and less the fee's own tax where tax is added.
                    With `payOut` false it changes nothing.
                  type: boolean
                  default: false
                resell:
                  description: Frees the places of used tickets too, also of those voided before.
                  type: boolean
                  default: false
                onlyIfValid:
                  description: Refuses if one of the tickets is void, where a repeat would succeed.
                  type: boolean
                  default: false
                reason: {type: string, maxLength: 500, description: Kept for staff in `voids`.}
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `order_not_paid`: there is nothing to refund.
            - `no_tickets`: the order only paid for a dearer slot. Refund its `exchangeOf`.
            - `already_void`: see `onlyIfValid`.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [order_not_paid, no_tickets, already_void]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders/{id}/names:
    parameters: [$ref: "#/components/parameters/OrderId"]
    put:
      tags: [Operating]
      operationId: renameTickets
      summary: Change the names on an order's tickets
      description: Whatever the time, and whoever holds them. The codes stay the same.
      security: [admin: []]
      x-role: support
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/TicketNames"}
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/NamesRefused"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders/{id}/move:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Operating]
      operationId: moveOrder
      summary: Move a timed-entry order to another slot, at no charge
      description: |
        The event's `exchanges` and its waiting room do not apply, and the tickets keep their prices.
        The slot may be used until its last entry. Every holder is mailed new tickets, and the old
        codes stop working. A repeat changes nothing.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [slot]
              properties:
                slot: {$ref: "#/components/schemas/SlotId"}
                passWaitlist: {type: boolean, default: false, description: Takes places to which the waiting list has first claim.}
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: As for a buyer's change.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [not_timed_entry, order_not_paid, ticket_used, event_cancelled,
                           not_on_sale, not_enough_places, waiting_list]
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders/{id}/resend:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Operating]
      operationId: resendTickets
      summary: Mail an order's tickets again
      description: |
        While such a mail is due, a repeat adds none. A new address ends the old link and the unused
        codes, as `PATCH /orders/{id}` does.
      security: [admin: []]
      x-role: support
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                email: {type: string, description: Replaces the order's address.}
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `no_tickets`: the order has no valid, signed ticket.
            - `rehearsal`: the event is a rehearsal, which sends no mail.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [no_tickets, rehearsal]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders/{id}/transfers/{transferId}/resend:
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - {name: transferId, in: path, required: true, schema: {type: string}}
    post:
      tags: [Operating]
      operationId: resendTransfer
      summary: Mail a friend their offer or their tickets again
      description: While such a mail is due, a repeat adds none.
      security: [admin: []]
      x-role: support
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            - `transfer_ended`: there is no open offer, and the friend has no valid ticket.
            - `no_address`: the friend's address has been erased.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [transfer_ended, no_address]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/orders/{id}/transfers/{transferId}/withdraw:
    parameters:
      - $ref: "#/components/parameters/OrderId"
      - {name: transferId, in: path, required: true, schema: {type: string}}
    post:
      tags: [Operating]
      operationId: takeBackTransfer
      summary: End an offer, or take a friend's tickets back
      description: |
        The friend's unused tickets become void, and the buyer gets new ones. Both are told by mail.
        A repeat changes nothing.
      security: [admin: []]
      x-role: boxOffice
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `nothing_to_return`: all of the friend's tickets are used or void.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [nothing_to_return]}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/orders:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: issueOrder
      summary: Issue an order at the box office
      description: |
        It is a hold and its payment in one step, outside the line, the limit and the sale's opening
        times. Staff may use any tier without the one that it `needs`, may name blocked seats, and
        may use a slot until its last entry. The order is `PAID`, and its tickets are signed and
        mailed as any are. Its `orderKey` opens `/orders/{id}/tickets.pdf`.

        An invoice is `PENDING` until it is paid through `/admin/invoices`, and lapses at `dueAt`.
        Its places count as sold meanwhile.
      security: [admin: []]
      x-role: boxOffice
      parameters:
        - name: Idempotency-Key
          in: header
          description: Scoped to the event. A repeat gets 201 with the same order as it now stands.
          schema: {type: string, minLength: 1, maxLength: 255}
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OfficeOrderRequest"}
            examples:
              comp: {value: {quantity: 2, blocked: true, payment: comp, name: Ada Lovelace}}
              card: {value: {seats: [A-12], payment: card, reference: T-004217}}
      responses:
        "201": {$ref: "#/components/responses/OrderDossier"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            As for a hold. `not_on_sale` means that the event is a draft or cancelled, or that the `slot` is
            closed or past its last entry.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [seat_unavailable, not_enough_places, price_changed, not_on_sale,
                           code_spent, code_ended, waiting_list]
        "422":
          description: |
            As for a hold, or `dueAt` is past or after the event.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [invalid_request, tier_rule, idempotency_key_reused, unknown_code]
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    get:
      tags: [Operating]
      operationId: listOfficeOrders
      summary: List the orders that the box office has issued
      security: [admin: []]
      x-role: support
      parameters:
        - name: name
          in: query
          description: A part of the `name`, in any letter case.
          schema: {type: string}
        - {name: payment, in: query, schema: {$ref: "#/components/schemas/OfficePayment"}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of orders in any state, the oldest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [orders, next]
                properties:
                  orders: {type: array, items: {$ref: "#/components/schemas/OrderDossier"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/quote:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: quoteOrder
      summary: Say what a box-office order would get and cost now
      description: |
        It is refused as that order would be. It keeps no place and uses no code, so send its `total`
        as the order's `expectedTotal`.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/OfficeOrderRequest"}
            example: {quantity: 2, payment: cash}
      responses:
        "200":
          description: These members of the order.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [items, total, currency, tax, code]
                properties:
                  items: {$ref: "#/components/schemas/OrderFacts/properties/items"}
                  total: {$ref: "#/components/schemas/Money"}
                  currency: {$ref: "#/components/schemas/Currency"}
                  tax: {type: [object, "null"]}
                  code: {type: [string, "null"]}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/paths/~1admin~1events~1%7Bid%7D~1orders/post/responses/409"}
        "422": {$ref: "#/paths/~1admin~1events~1%7Bid%7D~1orders/post/responses/422"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/guest-list:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [Operating]
      operationId: issueGuestList
      summary: Issue an order for each line of a CSV file
      description: |
        All or nothing, for up to 1,000 lines and 1 MiB. The columns are `name`, `email`,
        `quantity`, `seats`, `section`, `tier`, `slot`, `note`, `language`, `payment`, `blocked`,
        `accessible` and `split`. A line needs a name or an address, and is by default one
        complimentary place. A guest is known by their name, their address and `list`, so sending
        a file again issues only its new lines.
      security: [admin: []]
      x-role: boxOffice
      parameters:
        - {name: dryRun, in: query, description: Issues nothing., schema: {type: boolean}}
        - name: blocked
          in: query
          description: What an empty cell under `blocked` means.
          schema: {type: boolean}
        - name: passWaitlist
          in: query
          description: Takes places to which the waiting list has first claim.
          schema: {type: boolean}
        - name: list
          in: query
          description: Any name. A guest of two lists gets tickets from each.
          schema: {type: string, maxLength: 100}
        - name: ignore
          in: query
          description: The headings of columns to pass over, between commas.
          schema: {type: string}
        - name: encoding
          in: query
          description: Of a file that is not UTF-8 and has no byte order mark.
          schema: {type: string}
      requestBody:
        required: true
        content:
          text/csv:
            schema: {type: string}
      responses:
        "200":
          description: What came of each line, in the file's order.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [dryRun, guests]
                properties:
                  dryRun: {type: boolean}
                  guests: {type: array, items: {$ref: "#/components/schemas/ListedGuest"}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: |
            `not_on_sale`: the event is a draft, or is cancelled.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [not_on_sale]
        "415":
          description: |
            The body is not CSV.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code:
                    enum: [unsupported_media_type]
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/invoices:
    get:
      tags: [Operating]
      operationId: listInvoices
      summary: List the open invoices
      security: [admin: []]
      x-role: boxOffice
      parameters:
        - $ref: "#/components/parameters/EventFilter"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of invoices, the oldest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [invoices, next]
                properties:
                  invoices: {type: array, items: {$ref: "#/components/schemas/OrderDossier"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/invoices/{id}:
    parameters: [$ref: "#/components/parameters/OrderId"]
    patch:
      tags: [Operating]
      operationId: moveInvoice
      summary: Move an open invoice's due date
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema:
              type: object
              additionalProperties: false
              required: [dueAt]
              properties:
                dueAt: {$ref: "#/components/schemas/Time"}
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InvoiceClosed"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: cancelInvoice
      summary: Cancel an unpaid invoice, and give its places back
      security: [admin: []]
      x-role: boxOffice
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InvoiceClosed"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/invoices/{id}/pay:
    parameters: [$ref: "#/components/parameters/OrderId"]
    post:
      tags: [Operating]
      operationId: payInvoice
      summary: Record an invoice's payment, and issue its tickets
      description: A repeat changes nothing.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                amount:
                  $ref: "#/components/schemas/Money"
                  description: What came in. If it is not the total, nothing is recorded.
                reference: {type: string, maxLength: 255, description: The bank's.}
      responses:
        "200": {$ref: "#/components/responses/OrderDossier"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/InvoiceClosed"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/bars:
    get:
      tags: [Operating]
      operationId: listBars
      summary: List who is barred from buying
      description: A member with a list of events sees only the bars on those events and tours.
      security: [admin: []]
      x-role: support
      parameters:
        - name: q
          in: query
          description: Part of a customer's id or of an address, or any variant of an address.
          schema: {type: string}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of bars, the newest first. Each is on either a customer or an address.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [bars, next]
                properties:
                  bars:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [id, customerId, email, from, fromName, reason, staff, createdAt, timeZone]
                      properties:
                        id: {type: string}
                        customerId: {type: [string, "null"]}
                        email: {type: [string, "null"]}
                        from: {type: [string, "null"], description: An event or a tour. Null for every event.}
                        fromName: {type: [string, "null"]}
                        reason: {type: [string, "null"], description: The `X-Reason` that it was made with.}
                        staff: {type: [string, "null"], description: The name of who made it.}
                        createdAt: {$ref: "#/components/schemas/Time"}
                        timeZone: {type: string}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    post:
      tags: [Operating]
      operationId: barBuyer
      summary: Void a tout's orders, and bar them from buying
      description: |
        All or nothing, and safe to repeat. It takes the orders that have the customer or the
        address. Their unused tickets are voided unless the show or the slot is over, and those that
        can still be paid are cancelled, so a later payment is refunded. Only what is named is barred.
      security: [admin: []]
      x-role: manager
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              anyOf: [required: [customerId], required: [email]]
              properties:
                customerId: {type: string, minLength: 1, maxLength: 128}
                email:
                  type: string
                  description: It matches in any letter case, with any `+tag`, and at Gmail with any dots.
                from:
                  type: string
                  description: |
                    An event or a tour. Without it the bar is for every event, and a member with a
                    list of events gets 403 `not_your_event`.
                payOut: {type: boolean, default: true, description: Whether the tickets' price is owed.}
                keepGiven:
                  type: boolean
                  default: false
                  description: Leaves the tickets that friends have accepted.
                keepOrders:
                  type: array
                  maxItems: 1000
                  items: {type: string}
                  description: The ids of orders of theirs that are to be left as they are.
                dryRun:
                  type: boolean
                  default: false
                  description: Gives the same answer, and changes nothing.
      responses:
        "200":
          description: What was done. A repeat reports no order.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [dryRun, barsAdded, orders, orderCount, tickets, givenTickets, heldPlaces, refunds]
                properties:
                  dryRun: {type: boolean}
                  barsAdded: {type: integer, description: One for the id and one for the address unless they were barred already.}
                  orders:
                    description: The oldest 1,000. The other figures count all.
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [orderId, orderReference, eventId, guest, tickets, givenTickets, heldPlaces, refund, currency]
                      properties:
                        orderId: {type: string}
                        orderReference: {type: string}
                        eventId: {type: string}
                        eventName: {type: string}
                        timeZone: {type: string}
                        customerId: {type: string}
                        guest: {type: boolean}
                        email: {type: string}
                        name: {type: string}
                        tickets: {type: integer}
                        givenTickets: {type: integer}
                        heldPlaces: {type: integer}
                        refund: {type: integer}
                        currency: {type: string}
                  orderCount: {type: integer}
                  tickets: {type: integer, description: How many were voided.}
                  givenTickets: {type: integer, description: How many of those a friend had accepted.}
                  heldPlaces: {type: integer, description: The places of the holds that were cancelled.}
                  refunds:
                    description: What is owed in each currency, in minor units.
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [amount, currency]
                      properties: {amount: {type: integer}, currency: {type: string}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/bars/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    delete:
      tags: [Operating]
      operationId: liftBar
      summary: Lift a bar
      description: The orders that were voided stay so.
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: The bar is lifted.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/waitlist:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: showWaitlist
      summary: A waiting list's figures
      description: A tour's list holds the entries of its ballot, and its returns are those of its nights.
      security: [admin: []]
      x-role: viewer
      responses:
        "200":
          description: The figures.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [state, openedAt, offersFrom, openSlots, requests, ticketsWanted, ticketsOffered, tourParties, returns, demand]
                properties:
                  state:
                    enum: ["off", ready, ballot, paused, open, closed]
                    description: |
                      `ready` waits for the first sell-out, and `ballot` for a draw. While it is
                      `paused`, fans from the line can keep their order. `closed` follows the sale's end.
                  openedAt: {type: [string, "null"], format: date-time, description: When it took over.}
                  offersFrom: {type: [string, "null"], format: date-time, description: When the pause ends or ended.}
                  openSlots: {type: integer, description: How many slots have a list.}
                  requests:
                    type: object
                    description: How many parties are in each state.
                    propertyNames: {$ref: "#/components/schemas/ListedState"}
                    additionalProperties: {type: integer}
                  ticketsWanted: {type: integer, description: By the parties that wait.}
                  ticketsOffered: {type: integer, description: In open offers.}
                  tourParties: {type: integer, description: "For a night, how many parties wait on its tour's list."}
                  returns:
                    type: object
                    additionalProperties: false
                    required: [open, sold]
                    properties:
                      open: {type: integer, description: Tickets that are handed back and not yet paid for.}
                      sold: {type: integer}
                  demand:
                    type: array
                    maxItems: 100
                    description: The first choices of the first 10,000 parties that wait, the most wanted first.
                    items:
                      $ref: "#/components/schemas/ListedChoice"
                      required: [parties, tickets]
                      properties:
                        parties: {type: integer}
                        tickets: {type: integer}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/waitlist/requests:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [Operating]
      operationId: listRequests
      summary: List a waiting list's requests, in their order
      security: [admin: []]
      x-role: support
      parameters:
        - name: state
          in: query
          description: Without it, a search covers every state, and a plain list has those who wait.
          schema: {$ref: "#/components/schemas/ListedState"}
        - {name: q, in: query, description: "Part of an address, in any letter case.", schema: {type: string}}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of requests.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [requests, next]
                properties:
                  requests:
                    type: array
                    items:
                      type: object
                      additionalProperties: false
                      required: [id, state, position, email, quantity, choices, maxPrice, accessible, orderId, orderReference, changedAt]
                      properties:
                        id: {type: string}
                        state: {$ref: "#/components/schemas/ListedState"}
                        position: {type: [integer, "null"], description: "Among those who wait for the event or the slot, from 1."}
                        email: {type: [string, "null"]}
                        quantity: {type: integer}
                        choices: {type: array, items: {$ref: "#/components/schemas/ListedChoice"}}
                        maxPrice: {type: [integer, "null"]}
                        accessible: {type: boolean}
                        orderId: {type: [string, "null"], description: Its offer.}
                        orderReference: {type: [string, "null"]}
                        changedAt: {$ref: "#/components/schemas/Time"}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/waitlist/requests/{requestId}:
    parameters:
      - $ref: "#/components/parameters/EventId"
      - {name: requestId, in: path, required: true, schema: {type: string}}
    delete:
      tags: [Operating]
      operationId: removeRequest
      summary: Take a request off a waiting list
      description: An offer that it has not paid for is cancelled, and goes to the next party.
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: "It is removed, or had left already."}
        "409":
          description: "`request_ended`: it has bought, or has ended in another way."
          content:
            application/problem+json:
              schema: {$ref: "#/components/schemas/Problem"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/tours/{id}/waitlist:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1waitlist"
  /admin/tours/{id}/waitlist/requests:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1waitlist~1requests"
  /admin/tours/{id}/waitlist/requests/{requestId}:
    $ref: "#/paths/~1admin~1events~1%7Bid%7D~1waitlist~1requests~1%7BrequestId%7D"

  /admin/erasures:
    post:
      tags: [Operating]
      operationId: erasePersonalData
      summary: Erase a customer's id or an address
      description: |
        All or nothing, and safe to repeat. Orders, payments, refunds and tickets stay. An id takes
        the addresses on its orders with it. An address takes the id of each buyer who has used no
        other address. The id becomes `erased-` and a random UUID, and unsent mails are dropped. In
        a database whose locale is `C`, an address matches in any case of its ASCII letters only.
      security: [admin: []]
      x-role: owner
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              anyOf: [required: [customerId], required: [email], required: [orderId]]
              properties:
                orderId:
                  description: Of a box-office order, whose name, note and address are erased.
                  type: string
                customerId: {type: string, minLength: 1, maxLength: 128}
                email: {type: string, description: In any letter case or spelling.}
                dryRun:
                  type: boolean
                  default: false
                  description: Gives the same answer, and changes nothing.
                waiveLimit:
                  type: boolean
                  default: false
                  description: Erases even if the customer could then buy up to the limit again, or is barred. Their bars are then lifted.
      responses:
        "200":
          description: What was erased. The counts are 0 if nothing matched.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [dryRun, customers, orders, mailsDropped, keptCustomerIds]
                properties:
                  dryRun: {type: boolean}
                  customers: {type: integer}
                  orders: {type: integer}
                  mailsDropped: {type: integer}
                  keptCustomerIds:
                    type: array
                    items: {type: string}
                    description: Buyers who used the address, and others too.
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "409":
          description: |
            - `limit_in_force`: the customer has tickets for `events` whose sale has not closed.
            - `order_payable`: an order can still be paid, up to `until`.
            - `mail_under_way`: a mail is being sent.
            - `barred`: the id or an address that would be erased is barred from buying.
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {enum: [limit_in_force, order_payable, barred, mail_under_way]}}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/actions:
    get:
      tags: [Operating]
      operationId: listActions
      summary: List what staff have changed
      description: |
        A member sees the entries of their own events. Those about orders, refunds and reversals
        need the role `support`, codes and parked work `manager`, and staff and erasures `owner`.
        `event`, `tour` and `site` add up, and the other filters narrow the list.
      security: [admin: []]
      x-role: viewer
      parameters:
        - name: event
          in: query
          description: The id of an event, a tour or a site, also of one that has been deleted.
          schema: {$ref: "#/components/schemas/EventId"}
        - {name: tour, in: query, schema: {$ref: "#/components/schemas/EventId"}}
        - {name: site, in: query, schema: {$ref: "#/components/schemas/EventId"}}
        - name: order
          in: query
          description: An order's id, or `none` for the entries that are about no order.
          schema: {type: string}
        - name: staff
          in: query
          description: A member's id or name. The shared keys are `admin` and `scanner`.
          schema: {type: string}
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of the log, newest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [actions, next]
                properties:
                  actions: {type: array, items: {$ref: "#/components/schemas/Action"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/refunds:
    get:
      tags: [Operating]
      operationId: listRefunds
      summary: List the refunds that are due
      security: [admin: []]
      x-role: support
      parameters:
        - $ref: "#/components/parameters/EventFilter"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of refunds, by id.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [refunds, next]
                properties:
                  refunds: {type: array, items: {$ref: "#/components/schemas/Refund"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/refunds/{id}/settle:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      tags: [Operating]
      operationId: settleRefund
      summary: Record a refund as paid out
      description: It moves no money. A repeat keeps the first time and the first reference.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                reference: {type: string, maxLength: 255, description: The provider's id for it.}
                amountPaid:
                  $ref: "#/components/schemas/Money"
                  description: |
                    What was paid, by default the refund's `amount`. They may differ only if a
                    reversal has changed the refund.
                onlyIfDue:
                  description: |
                    Refuses if it is settled already. Of several callers one succeeds, so whoever
                    settles before paying never pays twice.
                  type: boolean
                  default: false
      responses:
        "409":
          description: "`already_settled`: see `onlyIfDue`."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties:
                  code: {const: already_settled}
        "200":
          description: The refund.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Refund"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/reversals:
    get:
      tags: [Operating]
      operationId: listReversals
      summary: List the reversals that are flagged
      security: [admin: []]
      x-role: support
      parameters:
        - $ref: "#/components/parameters/EventFilter"
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page of reversals, by id.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [reversals, next]
                properties:
                  reversals: {type: array, items: {$ref: "#/components/schemas/Reversal"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/reversals/{id}/dismiss:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      tags: [Operating]
      operationId: dismissReversal
      summary: Take a reversal's flag away
      description: Its tickets stay as they are, and its money still counts against later refunds.
      security: [admin: []]
      x-role: manager
      responses:
        "200":
          description: The reversal.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Reversal"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /staff/me:
    get:
      tags: [Operating]
      operationId: showSelf
      summary: Say whose key this is
      description: The ids of the admin key and the scanner key are `admin` and `scanner`.
      security: [admin: [], scanner: []]
      x-role: any
      responses:
        "200":
          description: The member.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Member"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/staff:
    get:
      tags: [Operating]
      operationId: listStaff
      summary: List the members of staff
      security: [admin: []]
      x-role: owner
      responses:
        "200":
          description: All of them, by name.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [staff]
                properties:
                  staff: {type: array, items: {$ref: "#/components/schemas/Member"}}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    post:
      tags: [Operating]
      operationId: addMember
      summary: Add a person or a door device
      security: [admin: []]
      x-role: owner
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MemberFields", required: [name, role]}
      responses:
        "201":
          description: The member, with the key. It is not stored, and is never shown again.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Member", required: [key]}
        "409":
          description: "`too_many_staff`: there are 2000 members."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: too_many_staff}}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidMember"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/staff/{id}:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    patch:
      tags: [Operating]
      operationId: changeMember
      summary: Change a member's name, role or events
      description: What is left out stays, and so does the key.
      security: [admin: []]
      x-role: owner
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/MemberFields"}
      responses:
        "200":
          description: The member.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Member"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidMember"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}
    delete:
      tags: [Operating]
      operationId: removeMember
      summary: Remove a member
      description: The key stops working on every replica, usually in one second and at most in five.
      security: [admin: []]
      x-role: owner
      responses:
        "204": {description: The member is removed.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/staff/{id}/key:
    parameters: [{name: id, in: path, required: true, schema: {type: string}}]
    post:
      tags: [Operating]
      operationId: replaceKey
      summary: Give a member a new key
      description: The old key stops working, as at a removal.
      security: [admin: []]
      x-role: owner
      responses:
        "200":
          description: The member, with the new key.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Member", required: [key]}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/parked:
    get:
      tags: [Operating]
      operationId: listParked
      summary: List the messages and mails that need the operator
      security: [admin: []]
      x-role: manager
      parameters:
        - $ref: "#/components/parameters/Limit"
        - $ref: "#/components/parameters/After"
      responses:
        "200":
          description: A page, the oldest first.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema:
                type: object
                additionalProperties: false
                required: [parked, next]
                properties:
                  parked: {type: array, items: {$ref: "#/components/schemas/Parked"}}
                  next: {$ref: "#/components/schemas/Next"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/parked/{id}:
    parameters: [$ref: "#/components/parameters/ParkedId"]
    delete:
      tags: [Operating]
      operationId: discardParked
      summary: Give up on a parked message or mail
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: It is gone.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/parked/{id}/replay:
    parameters: [$ref: "#/components/parameters/ParkedId"]
    post:
      tags: [Operating]
      operationId: replayParked
      summary: Try a parked message or mail again
      description: If it fails as before, it is parked again under a new id.
      security: [admin: []]
      x-role: manager
      responses:
        "204": {description: "The mail is due, or the message is on its way to its topic."}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409":
          description: "`unreadable`: the message names no order, so no replay can help it."
          content:
            application/problem+json:
              schema:
                $ref: "#/components/schemas/Problem"
                properties: {code: {const: unreadable}}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/checkins:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [The door]
      operationId: checkIn
      summary: Admit a ticket, once across all gates
      security: [scanner: [], admin: []]
      x-role: door
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [code]
              properties:
                code: {type: string, description: What the scanner read. Case and outer spaces are ignored.}
                scanId: {$ref: "#/components/schemas/ScanId"}
                gate: {$ref: "#/components/schemas/GateName"}
      responses:
        "200":
          description: What to tell the door.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Checkin"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/checkins/offline:
    parameters: [$ref: "#/components/parameters/EventId"]
    post:
      tags: [The door]
      operationId: sendOfflineScans
      summary: Record whom a device let in by its own decision
      description: |
        Send only the scans that admitted someone. Each is kept, whatever its result, so the device
        may forget them after a 200. A repeat changes nothing, and gets the same results. If an
        online scan got no answer, send it here under the same `scanId`: the two are one scan.
      security: [scanner: [], admin: []]
      x-role: door
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              required: [scans]
              properties:
                sentAt:
                  $ref: "#/components/schemas/Time"
                  description: Now, by the clock that gave each `at`. Its error is taken out of them.
                scans:
                  type: array
                  minItems: 1
                  maxItems: 200
                  items:
                    type: object
                    additionalProperties: false
                    required: [scanId, codeHash, at]
                    properties:
                      scanId: {$ref: "#/components/schemas/ScanId"}
                      codeHash:
                        description: |
                          The whole SHA-256 of the code, of which the list has only half. It shows
                          that the device saw the code, and spares it from storing one.
                        type: string
                        pattern: "^[0-9a-f]{64}$"
                      at: {$ref: "#/components/schemas/Time"}
                      gate: {$ref: "#/components/schemas/GateName"}
                      flagged: {type: boolean, description: "The code was well signed, but not in the list."}
      responses:
        "200":
          description: What became of each scan, in the order sent.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/OfflineResults"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/door-list:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [The door]
      operationId: showDoorList
      summary: Load the list by which a device decides offline, and then follow its changes
      description: |
        Ask with the last `cursor`: at once while `more` is true, and then every few seconds. No
        change is ever missed. A ticket may come more than once, and its later row replaces the
        earlier. The list has no code, ticket id, reference or person.
      security: [scanner: [], admin: []]
      x-role: door
      parameters:
        - {name: after, in: query, description: The last `cursor`., schema: {type: string}}
        - name: limit
          in: query
          schema: {type: integer, minimum: 1, maximum: 10000, default: 5000}
      responses:
        "200":
          description: A page of the list, or of its changes.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DoorList"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/tickets:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [The door]
      operationId: findTickets
      summary: Find a ticket by its reference, or all of an order's by the order's
      security: [scanner: [], admin: []]
      x-role: door
      parameters:
        - name: reference
          in: query
          required: true
          description: Such as `7K3M-9QX2` or `7K3M-9QX2-1`. Case, hyphens and spaces do not matter.
          schema: {type: string}
      responses:
        "200":
          description: The tickets, of which there may be none.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/FoundTickets"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/tickets/{ticketId}/admit:
    parameters: [$ref: "#/components/parameters/EventId", $ref: "#/components/parameters/DoorTicketId"]
    post:
      tags: [The door]
      operationId: admitTicket
      summary: Admit a ticket that was found by its reference
      description: |
        The rules are those of a scan. The action log has it as `ticket.admit`. A reference can be
        guessed, so a door's key may not do this.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                scanId: {$ref: "#/components/schemas/ScanId"}
                gate: {$ref: "#/components/schemas/GateName"}
      responses:
        "200":
          description: What to tell the door.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Checkin"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/tickets/{ticketId}/override:
    parameters: [$ref: "#/components/parameters/EventId", $ref: "#/components/parameters/DoorTicketId"]
    post:
      tags: [The door]
      operationId: admitAnyway
      summary: Admit a ticket although it is used, void, early or late
      description: |
        The action log has it as `ticket.override`. Only `invalid` and `wrongEvent` are still refused.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                scanId: {$ref: "#/components/schemas/ScanId"}
                gate: {$ref: "#/components/schemas/GateName"}
      responses:
        "200":
          description: What to tell the door.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Checkin"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /events/{id}/tickets/{ticketId}/undo:
    parameters: [$ref: "#/components/parameters/EventId", $ref: "#/components/parameters/DoorTicketId"]
    post:
      tags: [The door]
      operationId: undoScan
      summary: Undo a ticket's scans, so that it admits again
      description: The action log has it as `ticket.undoScan`. A repeat changes nothing.
      security: [admin: []]
      x-role: boxOffice
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                scanId: {$ref: "#/components/schemas/ScanId", description: Undoes only this one.}
      responses:
        "200":
          description: The ticket as it is now.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/DoorTicket"}
        "400": {$ref: "#/components/responses/InvalidJson"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /admin/events/{id}/entry:
    parameters: [$ref: "#/components/parameters/EventId"]
    get:
      tags: [The door]
      operationId: showEntry
      summary: Count who is in, and report the scans that should not have admitted
      security: [admin: []]
      x-role: viewer
      parameters:
        - name: date
          in: query
          description: Counts only this day in the event's zone. Timed entry has today unless told.
          schema: {$ref: "#/components/schemas/Date"}
      responses:
        "200":
          description: The counts and the conflicts.
          headers:
            Cache-Control: {$ref: "#/components/headers/NoStore"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Entry"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "422": {$ref: "#/components/responses/InvalidRequest"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /ticket-keys:
    get:
      tags: [The door]
      operationId: listTicketKeys
      summary: List the public keys that have signed tickets
      description: With them a scanner can verify a code offline, as docs/guides/tickets.md shows.
      security: []
      responses:
        "200":
          description: A JSON Web Key Set (RFC 8037), the newest key first.
          headers:
            Cache-Control: {$ref: "#/components/headers/Public"}
            ETag: {$ref: "#/components/headers/ETag"}
          content:
            application/json:
              schema: {$ref: "#/components/schemas/TicketKeys"}
        "304": {$ref: "#/components/responses/NotModified"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /healthz:
    get:
      tags: [Probes]
      operationId: showHealth
      summary: Ask whether the process is alive
      security: []
      responses:
        "200":
          description: Its loop is running, whatever the state of its stores.
          content:
            application/json:
              schema: {const: {status: ok}}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /readyz:
    get:
      tags: [Probes]
      operationId: showReadiness
      summary: Ask whether to send it requests
      description: It is 503 while a store that the service needs is missing, and after SIGTERM.
      security: []
      responses:
        "200":
          description: It is ready.
          content:
            application/json:
              schema: {const: {status: ready}}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
        default: {$ref: "#/components/responses/AnyRoute"}

  /metrics:
    get:
      tags: [Probes]
      operationId: showMetrics
      summary: Read the process's metrics
      security: []
      responses:
        "200":
          description: Prometheus's text format.
          content:
            text/plain:
              schema: {type: string}
        "404": {$ref: "#/components/responses/NotFound"}
        default: {$ref: "#/components/responses/AnyRoute"}

components:
  securitySchemes:
    customer:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: |
        An HS256 JWT from the operator's own sign-in, keyed with the bytes of `ONSALE_JWT_SECRET`.
        It needs `sub` (up to 128 bytes; a number means its digits) and `exp`, and may have `email`
        and `lanes`. An `nbf` is honoured, and an `email` that is no address is ignored.
        If it has an `aud`, that must name `ONSALE_JWT_AUDIENCE`. Where an event sets
        `guests`, the JWT from `POST /guests` will do as well.
    turn:
      type: apiKey
      in: header
      name: X-Queue-Token
      description: The `accessToken` of an admitted visitor.
    sitePass:
      type: http
      scheme: bearer
      bearerFormat: JWT
      description: The value of a visitor's `onsale_pass_ID` cookie. The cookie itself will do too.
    orderKey:
      type: apiKey
      in: header
      name: X-Order-Key
      description: The order's `orderKey`.
    requestKey:
      type: http
      scheme: bearer
      description: What follows `#waitlist=` or `#ballot=` in a mail's link.
    transferToken:
      type: http
      scheme: bearer
      description: What follows `#transfer=` in the link of a friend's mail.
    webhook:
      type: apiKey
      in: header
      name: webhook-signature
      description: A Standard Webhooks signature, made with `ONSALE_WEBHOOK_SECRET`.
    admin:
      type: http
      scheme: bearer
      description: A member's key from `POST /admin/staff`, or `ONSALE_ADMIN_KEY`, which is an owner's.
    scanner:
      type: http
      scheme: bearer
      description: The key of a member whose role is `door`, or `ONSALE_SCANNER_KEY`, which is one too.

  parameters:
    EventId:
      {name: id, in: path, required: true, schema: {$ref: "#/components/schemas/EventId"}}
    QueueId:
      name: queueId
      in: path
      required: true
      description: The sealed receipt from joining. It is a credential, so keep it out of logs.
      schema: {type: string}
    OrderId:
      {name: id, in: path, required: true, schema: {type: string}}
    ParkedId:
      {name: id, in: path, required: true, schema: {type: string}}
    OnlyIfNew:
      name: If-None-Match
      in: header
      description: With `*`, nothing that exists is replaced.
      schema: {type: string}
    EventFilter:
      name: event
      in: query
      description: Lists only this event's. An unknown one is 404.
      schema: {$ref: "#/components/schemas/EventId"}
    Section:
      name: section
      in: query
      description: Lists only this section. An unknown one is 404.
      schema: {type: string}
    Date:
      name: date
      in: query
      description: Lists only this day of the event's time zone.
      schema: {$ref: "#/components/schemas/Date"}
    DoorTicketId:
      name: ticketId
      in: path
      required: true
      schema: {type: string}
    Limit:
      name: limit
      in: query
      schema: {type: integer, minimum: 1, maximum: 10000, default: 1000}
    After:
      name: after
      in: query
      description: The `next` of the page before.
      schema: {type: string}

  headers:
    NoStore:
      required: true
      schema: {type: string, const: no-store}
    Public:
      required: true
      description: Any cache may keep the reply for a second.
      schema: {type: string, const: "public, max-age=1"}
    ETag:
      required: true
      description: A digest of the body, so the same from every replica.
      schema: {type: string, pattern: '^(W/)?"[^"]+"$'}
    SitePass:
      description: A new or renewed pass. It is `Secure` too where the site's scheme is https.
      schema:
        type: string
        pattern: '^onsale_pass_[a-z0-9-]+=[\w.-]+; Path=/; HttpOnly; SameSite=Lax(; Secure)?$'
    PollAfter:
      description: Repeats `pollAfterSeconds`, where the status has it.
      schema: {type: integer, minimum: 1}
    RetryAfter:
      required: true
      description: Seconds to wait before trying again.
      schema: {type: integer, minimum: 1}

  responses:
    Order:
      description: The order.
      headers:
        Cache-Control: {$ref: "#/components/headers/NoStore"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Order"}
    NamesRefused:
      description: |
        - `names_not_asked`: the event's `names.required` is false, or the order has an `exchangeOf`.
        - `names_fixed`: the time for one of the changes has passed, or its ticket is used, void or
          another holder's.
        - `order_ended`: the order is expired, cancelled or refunded.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {enum: [names_not_asked, names_fixed, order_ended]}}
    OrderDossier:
      description: The order, as the operator sees it.
      headers:
        Cache-Control: {$ref: "#/components/headers/NoStore"}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/OrderDossier"}
    Settings:
      description: The event's settings, with every default filled in.
      headers:
        Cache-Control: {$ref: "#/components/headers/NoStore"}
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/Settings"
            required: [id, name, currency, timeZone, startsAt, endsAt, saleOpensAt, saleClosesAt,
                       maxPerCustomer, holdSeconds, guests, queue]
            properties:
              queue:
                required: [enabled, order, maxActive, admitPerSecond, turnSeconds, claimSeconds,
                           graceSeconds, pollsPerSecond, paused, message, requireJwt, inviteOnly,
                           lanes]
    Rehearsal:
      description: The rehearsal exists.
      headers:
        Cache-Control: {$ref: "#/components/headers/NoStore"}
      content:
        application/json:
          schema:
            type: object
            additionalProperties: false
            required: [id, keptUntil]
            properties:
              id: {$ref: "#/components/schemas/EventId"}
              keptUntil: {type: string, format: date-time}
    NotModified:
      description: The document is the one that `If-None-Match` names.
      headers:
        Cache-Control: {$ref: "#/components/headers/Public"}
        ETag: {$ref: "#/components/headers/ETag"}
    InvalidMember:
      description: |
        - `invalid_request`: a field is missing or wrong.
        - `unknown_events`: the ids in `events` name no event, tour or site.
        - `owner_with_list`: an owner cannot be limited to some events.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {enum: [invalid_request, unknown_events, owner_with_list]}}
    InvoiceClosed:
      description: "`order_not_pending`: the invoice has been paid, was cancelled or has lapsed."
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: order_not_pending}}
    CapacityInUse:
      description: |
        `capacity_in_use`: `slot` has more held or sold than that `capacity`. `slot_cancelled`: all
        the slots that it would open are cancelled.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {enum: [capacity_in_use, slot_cancelled]}}
    AnyRoute:
      description: |
        What any request may get, from the edge or from a service:

        - 400 `bad_request`: malformed or ambiguous HTTP. The edge may say so with 501 or 505.
        - 403 `role_too_low`: the staff key's role is below the operation's `x-role`.
        - 403 `not_your_event`: the staff key is limited to other events.
        - 408 `request_timeout`: the request came too slowly.
        - 413 `body_too_large`: the body is over 64 KiB, a picture over 1 MiB, or a seat file or code list over 64 MiB.
        - 429 `rate_limited`, with `Retry-After`: too many wrong keys from this address, or too many
          requests about orders, PDFs or checkouts from this caller.
        - 431 `headers_too_large`: the path and headers are over 16 KiB.
        - 500 `internal_error`: nothing was changed, and the log has the request's id.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            oneOf:
              - properties: {status: {enum: [400, 501, 505]}, code: {const: bad_request}}
              - properties: {status: {const: 403}, code: {enum: [role_too_low, not_your_event]}}
              - properties: {status: {const: 408}, code: {const: request_timeout}}
              - properties: {status: {const: 413}, code: {const: body_too_large}}
              - properties: {status: {const: 429}, code: {const: rate_limited}}
              - properties: {status: {const: 431}, code: {const: headers_too_large}}
              - properties: {status: {const: 500}, code: {const: internal_error}}
    InvalidJson:
      description: |
        - `invalid_json`: the body cannot be parsed, or is nested too deeply.
        - `bad_request`: malformed or ambiguous HTTP.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {enum: [invalid_json, bad_request]}}
    Unauthorized:
      description: "`unauthorized`: the credentials are missing, wrong or out of date."
      headers:
        WWW-Authenticate: {required: true, schema: {type: string}}
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: unauthorized}}
    WrongCustomer:
      description: "`wrong_customer`: the event requires a JWT, and this one is not the visitor's."
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: wrong_customer}}
    TourSettings:
      description: The tour's settings, with every default filled in.
      headers:
        Cache-Control: {$ref: "#/components/headers/NoStore"}
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/TourSettings"
            required: [id, name, events, maxPerCustomer, guests, saleOpensAt, queue]
    SiteSettings:
      description: The site's settings, with every default filled in.
      headers:
        Cache-Control: {$ref: "#/components/headers/NoStore"}
      content:
        application/json:
          schema:
            $ref: "#/components/schemas/SiteSettings"
            required: [id, name, origins, sessionSeconds, exempt, saleOpensAt, queue]
    NotFound:
      description: "`not_found`: there is no such thing, or none that this caller may see."
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: not_found}}
    UnknownQueueId:
      description: |
        - `unknown_queue_id`: the `queueId` was not issued here.
        - `wrong_event`: it is for another event.
        - `not_found`: there is no such event.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {enum: [unknown_queue_id, wrong_event, not_found]}}
    NoQueue:
      description: |
        - `ballot_pending`: the tickets are kept for a ballot that has yet to be drawn.
        - `no_queue`: the event sells with no waiting room.
        - `other_line`: the event is a night of a tour, whose line is under the path in `line`.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {enum: [no_queue, other_line, ballot_pending]}}
    AlreadyExists:
      description: |
        `id_taken`: something has this id, and the request had `If-None-Match: *`.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: id_taken}}
    SettingFixed:
      description: |
        `setting_fixed`: once anyone has joined or ordered, the currency, the time zone, the queue's
        order and the order of its lanes stay as they are. So does a lottery's `saleOpensAt`, once
        it has passed, and the time zone, once there are slots.

        Nor can `published` go back to false once anyone has joined or ordered.

        `id_taken`: events, tours and sites share their ids, and one of another kind has this one.

        `id_retired`: a rehearsal has had this id, or something deleted that was of another kind, or
        that first had it over five years ago.

        `being_deleted`: what has this id is not gone yet.

        `changed_meanwhile`: the settings are not as the patch has them in `expected`.

        `in_tour`: a night's `queue`, `guests`, `maxPerCustomer` and `currency` cannot change, and it
        can be in no second tour.

        `night_in_use`: these `events` cannot join or leave a tour, since they have orders or a ballot,
        someone has joined their own line, or fans wait for the tour's ballot.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {enum: [setting_fixed, being_deleted, changed_meanwhile, id_taken, id_retired, in_tour, night_in_use]}}
    InvalidRequest:
      description: |
        `invalid_request`: a wrong or unknown field, which `detail` names. A seat file's faults are
        in `errors`.
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: invalid_request}}
    RateLimited:
      description: |
        `rate_limited`: too many holds or wrong codes from this customer, or too many joins,
        streams or wrong codes from this address. Any place in line is kept.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: rate_limited}}
    Unavailable:
      description: |
        `unavailable`: a store is busy or out of reach, or the edge got no answer from the service.
        A write may have taken effect. Send it again, a hold with the same `Idempotency-Key`.
      headers:
        Retry-After: {$ref: "#/components/headers/RetryAfter"}
      content:
        application/problem+json:
          schema:
            $ref: "#/components/schemas/Problem"
            properties: {code: {const: unavailable}}

  schemas:
    ListedState:
      description: A request's state, as staff see it. One that staff have removed has `left`.
      enum: [unconfirmed, waiting, offered, bought, lapsed, declined, left, closed]
    ListedChoice:
      type: object
      required: [eventId, eventName, section, slot]
      properties:
        eventId: {type: [string, "null"], description: Null if that night has been deleted.}
        eventName: {type: [string, "null"]}
        section: {type: [string, "null"]}
        slot: {type: [string, "null"]}
    Role: {enum: [door, viewer, support, boxOffice, manager, owner]}
    MemberFields:
      type: object
      additionalProperties: false
      properties:
        name: {type: string, minLength: 1, maxLength: 100}
        role: {$ref: "#/components/schemas/Role"}
        events:
          description: The events, tours and sites to limit the member to, or null for all.
          type: [array, "null"]
          minItems: 1
          maxItems: 200
          items: {$ref: "#/components/schemas/EventId"}
    Member:
      type: object
      additionalProperties: false
      required: [id, name, role, events]
      properties:
        id: {type: string}
        name: {type: string}
        role: {$ref: "#/components/schemas/Role"}
        events:
          description: Null for all. A tour brings its nights, and what is deleted drops out.
          type: [array, "null"]
          items: {$ref: "#/components/schemas/EventId"}
        key: {type: string, description: Only in the reply that makes it.}
        doorLink:
          description: With the key of `door` or `boxOffice`. It opens the door's page, signed in.
          type: string
        doorQr:
          description: That link as a QR code in SVG, if `ONSALE_PUBLIC_URL` is set.
          type: string
    Problem:
      description: An RFC 9457 problem document. Each route says which codes it may have.
      type: object
      additionalProperties: false
      required: [type, title, status, code, detail]
      properties:
        type: {const: "about:blank"}
        title: {type: string, description: The status's name.}
        status: {type: integer, minimum: 400, maximum: 599}
        code: {type: string, pattern: "^[a-z_]+$", description: "Stable, for programs."}
        detail: {type: string, minLength: 1, description: For people. Its words may change.}
        field:
          description: The field at fault, such as `email` or `queue.lanes[1].opensAt`.
          type: string
        transferStatus: {$ref: "#/components/schemas/TransferStatus"}
        exchangeOf: {type: string, description: The order that has the tickets.}
        count: {type: integer, description: How many names a friend must give.}
        lowestPrice: {$ref: "#/components/schemas/Money", description: The least `maxPrice` that a ticket meets.}
        waitingRoom: {type: string, format: uri, description: The site's waiting page.}
        seats:
          description: The ids of the seats at fault.
          type: array
          minItems: 1
          items: {type: string}
        limit: {type: integer, description: The event's `maxPerCustomer`.}
        reason:
          description: |
            Says more than a broad `code`. Staff routes give one with most refusals, so that a page
            can word it. With `rate_limited`, `too_many_codes` means that no code is checked until
            `Retry-After`.
          type: string
          pattern: "^[a-z_]+$"
        total: {$ref: "#/components/schemas/Money"}
        amount: {$ref: "#/components/schemas/Money", description: What the refunds would come to.}
        least: {$ref: "#/components/schemas/Count", description: How many are held or sold.}
        most: {$ref: "#/components/schemas/Count", description: How many places can be blocked.}
        slot: {$ref: "#/components/schemas/SlotWithCounts"}
        refund: {$ref: "#/components/schemas/Refund"}
        ticketIds: {type: array, items: {type: string}, description: Those at fault.}
        tiers: {type: array, items: {type: string}, description: Those that are on offer.}
        tier:
          description: |
            A tier that the change would spoil: the event would lack its `section`, or would have no
            `accessible` place for it, or a `slot` would go on selling it without its rules.
          type: object
          required: [id]
          properties:
            id: {type: string}
            section: {type: string}
            accessible: {const: true}
            slot: {type: string}
        rule:
          description: |
            With `tier_rule`: the tier, its rules, and which `kind` was broken. `apart` means that
            best available has no section in which all the party's tiers are sold.
          type: object
          additionalProperties: false
          required: [kind, tier]
          properties:
            kind: {enum: [needs, maxEach, sections, apart, accessible, hidden, staffOnly]}
            tier: {type: string}
            needs: {type: string}
            maxEach: {type: integer}
            sections: {type: array, items: {type: string}}
        events:
          description: Those that hold up an erasure or a change to a tour, or that do not exist.
          type: array
          items: {type: string}
        line: {type: string, description: "With `other_line`: a path such as `/tours/summer`."}
        until: {$ref: "#/components/schemas/Time"}
        times:
          description: The local times that a change of the clocks skips or repeats.
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            required: [slot, clocks]
            properties:
              slot: {$ref: "#/components/schemas/SlotId"}
              clocks: {enum: [skip, repeat]}
        unknownTimes:
          description: The `times` at which no slot of the range starts.
          type: array
          minItems: 1
          items: {type: string}
        errors:
          description: The first 10,000 faults of a file or a list.
          type: array
          minItems: 1
          items:
            $ref: "#/components/schemas/Finding"
            required: [line, message]

    Finding:
      description: A fault of a file or a list, or a warning about it.
      type: object
      additionalProperties: false
      properties:
        line: {type: [integer, "null"], minimum: 1, description: "In a plan, it counts seats."}
        message: {type: string}
        reason: {type: string, description: "Its kind, for a page that words it itself."}
        column: {type: string, description: "The column at fault, by the API's name."}
        cell: {type: string, description: The text at fault.}
        number: {type: integer, description: "Another line, a column's number or a count."}
        names:
          description: With `unpriced`, the first 100 categories or sections that need a price.
          type: array
          items: {type: string}
        headings:
          description: A seat file's own, with its first fault.
          type: array
          items: {type: string}

    PlacesByStatus:
      type: object
      required: [section, price, quantity, available, held, sold, blocked]
      properties:
        section: {type: string}
        price: {$ref: "#/components/schemas/Money", description: "Before tiers, fees and tax."}
        quantity: {$ref: "#/components/schemas/Count"}
        available: {$ref: "#/components/schemas/Count"}
        held: {$ref: "#/components/schemas/Count"}
        sold: {$ref: "#/components/schemas/Count"}
        blocked: {$ref: "#/components/schemas/Count"}

    Area:
      type: object
      required: [area, section, accessible, quantity, price]
      properties:
        area: {type: string, description: Its id.}
        section: {type: string}
        accessible: {type: boolean}
        quantity: {$ref: "#/components/schemas/Count"}
        price: {$ref: "#/components/schemas/Money"}

    EventId: {type: string, pattern: "^[a-z0-9-]{1,40}$"}
    Count: {type: integer, minimum: 0}
    Money: {type: integer, minimum: 0, description: In the currency's minor unit.}
    Currency: {type: string, pattern: "^[A-Z]{3}$", description: An ISO 4217 code.}
    Time: {type: string, format: date-time}
    TimeOrNull: {type: [string, "null"], format: date-time}
    Date: {type: string, format: date}
    SlotId:
      description: The slot's start in the event's time zone, such as `2027-03-28T10:00`.
      type: string
      pattern: '^\d{4}-\d\d-\d\dT\d\d:\d\d$'
    PriceVersion: {type: integer, minimum: 1, description: Grows with each change of the price.}
    MapVersion:
      description: Grows when a seat file changes the seats. Then read the seat list again.
      type: integer
      minimum: 0
    Prices:
      description: |
        By tier. A tier may be free, and all share the slot's capacity. The operator sets and reads
        face values, and the public reads all that is paid, for the event's own tiers too.
      type: object
      additionalProperties: {$ref: "#/components/schemas/Money"}
    Seconds: {type: integer, minimum: 1, maximum: 604800}
    Next: {type: [string, "null"], description: The following `after`. Null on the last page.}

    Mark:
      description: |
        Where a visitor stands in the line: the lowest mark is called first. It only informs, and
        the `queueId` stays the only proof of an entry.
      type: integer
      minimum: 0
      exclusiveMaximum: 9007199254740992

    Epoch:
      description: |
        Rises whenever the line must hear from everyone: when stock returns after a sell-out, when
        the sale reopens, or when Redis has lost the line.
      type: integer
      minimum: 0

    Board:
      type: object
      additionalProperties: false
      required: [epoch, serverTime, state, paused, message, waiting, ladder, pollUpTo,
                 callsPerSecond, readAfterSeconds, spreadSeconds, opensAt, lanes, stock]
      properties:
        epoch: {$ref: "#/components/schemas/Epoch"}
        serverTime: {$ref: "#/components/schemas/Time", description: When this board was true.}
        state:
          description: |
            `scheduled` until the first lane opens, and `open` while there is anything to buy. The
            others are as in a visitor's status.
          enum: [scheduled, open, soldOut, noPlaces, closed]
        paused: {type: boolean}
        rebuilding:
          description: The ladder and `waiting` count only those who have polled in this epoch.
          const: true
        message: {type: [string, "null"], description: The operator's word to the line.}
        waiting: {type: integer, minimum: 0, description: How many are in the line, in all lanes.}
        ladder:
          description: |
            Rungs of `[mark, people ahead]`, ascending. A position is the straight line between two
            rungs, which is right within 5% or 5 places. Below the first rung it is 0. Past the last
            it is one more than that rung's, unless your own status is newer than the board. In a
            lottery, a lane has no rungs until it opens.
          type: array
          items: {type: array, minItems: 2, maxItems: 2, items: {type: integer, minimum: 0}}
        pollUpTo:
          description: |
            Covers the marks that have been called, and those that are expected to be before the
            board is next read. It is -1 if there are none, and once the sale has been sold out for
            `graceSeconds` past its last turn.
          type: integer
          minimum: -1
        callsPerSecond:
          description: |
            The recent rate. A wait is about (position + 1) / `callsPerSecond` seconds. Null while
            the line is not moving.
          type: [number, "null"]
          exclusiveMinimum: 0
        readAfterSeconds: {type: integer, minimum: 1, maximum: 10}
        spreadSeconds: {type: integer, minimum: 1}
        opensAt: {$ref: "#/components/schemas/Time", description: When the general lane opens.}
        lanes:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [name, opensAt, pollUpTo]
            properties:
              name: {type: string}
              opensAt: {$ref: "#/components/schemas/Time"}
              pollUpTo:
                description: |
                  For this lane's visitors. The board's own is safe for them too, but covers them
                  all once anyone behind their lane has been called.
                type: integer
                minimum: -1
        commitment:
          description: Only in a lottery. It is the SHA-256 of the seed's bytes.
          type: string
          pattern: "^[0-9a-f]{64}$"
        seed:
          description: Only in a lottery, and null until `opensAt`.
          type: [string, "null"]
          pattern: "^[0-9a-f]{64}$"
        stock:
          description: |
            What is left to buy, a few seconds ago. A held place counts as left, since it may come
            back. Null until it has been counted, which is within about 2 s of the first read.
          type: [object, "null"]
          additionalProperties: false
          required: [available, held, prices, maxPrice, soldOutSections, soldOutSectionCount]
          properties:
            available: {type: integer, minimum: 0}
            held: {type: integer, minimum: 0}
            prices:
              description: The lowest prices that are still on sale, ascending.
              type: array
              maxItems: 12
              items: {type: integer, minimum: 0}
            maxPrice: {type: [integer, "null"], description: The highest that is still on sale.}
            soldOutSections:
              description: The best of the sections that have gone, as many as fit in 400 bytes.
              type: array
              items: {type: string}
            soldOutSectionCount: {type: integer, minimum: 0}
            soldOutEvents:
              description: |
                Only for a tour: the nights on sale that have nothing available or held, as many as
                fit in 800 bytes. The other members cover all its nights that are on sale.
              type: array
              items: {type: string}
            soldOutEventCount: {type: integer, minimum: 0, description: Only for a tour.}
            waitlist:
              description: Only once a waiting list has taken over the event, a night or a slot.
              type: object
              additionalProperties: false
              required: [keepPlaceUntil]
              properties:
                keepPlaceUntil:
                  description: Until then a `queueId` keeps its order on the list. Of several, the soonest.
                  type: [string, "null"]
                  format: date-time

    WaitlistRequest:
      type: object
      additionalProperties: false
      required: [state, position, quantity, section, slot, maxPrice, accessible, email, keptPlace]
      properties:
        state:
          description: "`ended` means that the list closed before there was an offer."
          enum: [unconfirmed, waiting, offered, bought, lapsed, declined, left, ended]
        position:
          description: |
            Among all who wait for the event or the slot, from 1. Beyond 500 it may be 15 s old. Null
            unless the request is `unconfirmed` or `waiting`.
          type: [integer, "null"]
          minimum: 1
        quantity: {type: integer, minimum: 1}
        section: {type: [string, "null"]}
        slot: {type: [string, "null"]}
        maxPrice: {type: [integer, "null"]}
        accessible: {type: boolean}
        email: {type: [string, "null"]}
        keptPlace: {type: boolean, description: Its place came from the line.}
        offer: {$ref: "#/components/schemas/Order", description: Only while it is `offered`.}

    QueueStatus:
      type: object
      additionalProperties: false
      required: [state, message]
      properties:
        state:
          description: |
            - `scheduled`: the visitor's lane has not opened.
            - `waiting`: in line.
            - `soldOut`: in line, with nothing available or held. Stock may return, so keep polling.
            - `noPlaces`: in line, but the event has no seats, areas or slots yet. Keep polling.
            - `admitted`: the turn is running. Poll when it ends: one that took no hold keeps its
              place in line if the stock ran out meanwhile.
            - `expired`: the entry has ended, for `reason`. Joining again goes to the back.
            - `closed`: the sale is over.
          enum: [scheduled, waiting, soldOut, noPlaces, admitted, expired, closed]
        queueId: {type: string, description: Replaces the one that the caller has.}
        mark:
          $ref: "#/components/schemas/Mark"
          description: For a visitor with an entry. In a lottery, only once their lane has opened.
        markBase:
          $ref: "#/components/schemas/Mark"
          description: |
            For a lottery's entrant, until their lane opens. Their mark will be this plus their draw:
            the first 6 bytes of HMAC-SHA256(seed, customer id), as a big-endian number. Someone who
            has had a turn is not drawn again, and gets neither.
        epoch: {$ref: "#/components/schemas/Epoch", description: For a visitor with an entry.}
        lane: {type: string, description: The name of the visitor's lane. Absent in the general one.}
        laneSpent:
          description: |
            Only on joining. The code or the JWT opens a better lane, but the customer has had a turn,
            and so stands outside it.
          const: true
        remaining:
          description: |
            Only on joining, for a customer who is known to hold or own places: how many more they
            may buy. It is advice, and the hold decides. It misses orders that Redis has forgotten,
            or that were made without a turn or before the sale last closed. It counts too many
            after an erasure with `waiveLimit`, or a refund made while Redis was out of reach.
          type: integer
          minimum: 0
        atLimit:
          description: Only on joining, when `remaining` is 0. The customer still has their place.
          const: true
        reason:
          description: |
            With `expired`, where the line knows why the customer's latest entry ended.
            - `missed`: they were called and never answered, and the grace ran out.
            - `left`: they left the line, or ended their turn.
            - `bought`: they paid for an order.
            - `turnOver`: their turn ran out.
          enum: [missed, left, bought, turnOver]
        position:
          description: |
            The number of people ahead. Exact on joining and among the first 200, elsewhere within
            5% as of the admitter's last tick. Null in a lottery while `scheduled`.
          type: [integer, "null"]
          minimum: 0
        etaSeconds:
          description: |
            At the rate of calls in about the last 15 s, so it is noisy below one call a second.
            Null while the line is not moving.
          type: [integer, "null"]
          minimum: 0
        pollAfterSeconds: {type: integer, minimum: 1, maximum: 60}
        paused: {type: boolean}
        rebuilding:
          description: The line is being rebuilt from those who poll, and nobody is admitted yet.
          const: true
        opensAt: {$ref: "#/components/schemas/Time", description: When the visitor's lane opens.}
        serverTime: {$ref: "#/components/schemas/Time", description: For a countdown to `opensAt`.}
        accessToken: {type: string, description: Goes with each hold as `X-Queue-Token`.}
        expiresAt: {$ref: "#/components/schemas/Time", description: When the turn ends.}
        message: {type: [string, "null"], description: The operator's word to the line.}
      allOf:
        - if: {properties: {state: {enum: [scheduled, waiting, soldOut, noPlaces]}}}
          then: {required: [position, etaSeconds, pollAfterSeconds, paused, epoch]}
        - if: {properties: {state: {const: scheduled}}}
          then: {required: [opensAt, serverTime]}
        - if: {properties: {state: {const: admitted}}}
          then: {required: [accessToken, expiresAt, mark, epoch]}
          else: {not: {required: [accessToken]}}

    Event:
      description: What anyone may know of an event. `Settings` explains the fields.
      type: object
      additionalProperties: false
      required: [id, name, currency, timeZone, startsAt, endsAt, saleOpensAt, saleClosesAt,
                 maxPerCustomer, holdSeconds, guests, mapVersion, sells, priceRange, queue]
      properties:
        id: {$ref: "#/components/schemas/EventId"}
        name: {type: string}
        currency: {$ref: "#/components/schemas/Currency"}
        timeZone: {type: string}
        state: {enum: [draft, published, deleting], description: Only in the operator's list.}
        tour:
          description: |
            The id of the tour of which it is a night. `saleOpensAt`, `guests` and `queue` are then
            the tour's, and so is the line to join.
          type: [string, "null"]
        venue: {$ref: "#/components/schemas/Venue", type: [object, "null"]}
        seller: {$ref: "#/components/schemas/Seller", type: [object, "null"]}
        picture: {type: [string, "null"], description: "Its path and query, on this origin."}
        description: {oneOf: [$ref: "#/components/schemas/Words", type: "null"], description: Not in lists.}
        terms: {oneOf: [$ref: "#/components/schemas/Words", type: "null"], description: Not in lists.}
        hasTerms: {type: boolean}
        postponed:
          description: Its latest postponement, if it has had one.
          type: [object, "null"]
          additionalProperties: false
          required: [at, from, refundsUntil, message]
          properties:
            at: {$ref: "#/components/schemas/Time"}
            from: {type: [string, "null"], format: date-time, description: "The start before it, if that is known."}
            refundsUntil: {type: string, format: date-time, description: For orders made before `at`.}
            message: {$ref: "#/components/schemas/Words"}
        ballot: {$ref: "#/components/schemas/BallotSummary", description: "Its own, or its tour's."}
        cancelled: {$ref: "#/components/schemas/Cancellation"}
        names: {$ref: "#/components/schemas/NameSettings", description: "If required. Not in lists."}
        resaleNotice: {$ref: "#/components/schemas/Words", description: "If set. Not in lists."}
        codesAt: {$ref: "#/components/schemas/Time", description: "If set. Not in lists."}
        codesHoursBefore: {type: integer, description: "If set. Not in lists."}
        doorsAt: {$ref: "#/components/schemas/TimeOrNull"}
        startsAt: {$ref: "#/components/schemas/TimeOrNull"}
        endsAt: {$ref: "#/components/schemas/TimeOrNull"}
        saleOpensAt: {$ref: "#/components/schemas/Time"}
        saleClosesAt:
          $ref: "#/components/schemas/TimeOrNull"
          description: When the sale closes, by this setting or by the event's end. Null for never.
        maxPerCustomer: {type: integer, minimum: 1}
        holdSeconds: {$ref: "#/components/schemas/Seconds"}
        guests: {type: boolean}
        waitlist:
          type: object
          required: [enabled, offerSeconds, returns, open, keepPlaceUntil]
          properties:
            enabled: {type: boolean}
            offerSeconds: {$ref: "#/components/schemas/Seconds"}
            returns: {type: boolean}
            open: {type: boolean, description: "The list has taken over the event, or one of its slots."}
            keepPlaceUntil:
              $ref: "#/components/schemas/TimeOrNull"
              description: Until then no offer is made, and a fan from the line can join in their old order.
        hasCodes: {type: boolean, description: Whether to offer a field for a promo code.}
        tiers:
          description: Those that anyone may buy.
          type: array
          items: {$ref: "#/components/schemas/Tier"}
        fees: {$ref: "#/components/schemas/Fees"}
        tax: {$ref: "#/components/schemas/Tax"}
        testPayments:
          description: Checkout takes no real money, as under the demo provider or a Stripe test key.
          type: boolean
        mapVersion: {$ref: "#/components/schemas/MapVersion"}
        sells:
          description: Which kinds of place the event has.
          type: object
          required: [seats, standing, slots]
          maxProperties: 3
          additionalProperties: {type: boolean}
        priceRange:
          description: Of the places that are on sale, sold ones too. Null if there are none.
          type: [object, "null"]
          additionalProperties: false
          required: [min, max]
          properties:
            min: {$ref: "#/components/schemas/Money"}
            max: {$ref: "#/components/schemas/Money"}
        queue:
          type: object
          additionalProperties: false
          required: [enabled, order, paused, requireJwt, inviteOnly, lanes]
          properties:
            enabled: {type: boolean}
            order: {enum: [fifo, lottery]}
            paused: {type: boolean, description: The line calls nobody for now.}
            requireJwt: {type: boolean}
            inviteOnly: {type: boolean}
            lanes:
              type: array
              items:
                type: object
                additionalProperties: false
                required: [name, opensAt]
                properties:
                  name: {type: string}
                  opensAt: {$ref: "#/components/schemas/TimeOrNull"}

    Cancellation:
      description: When it was cancelled, and the operator's message.
      type: [object, "null"]
      additionalProperties: false
      required: [at, message]
      properties:
        at: {$ref: "#/components/schemas/Time"}
        message: {$ref: "#/components/schemas/Words"}

    PreviewLanguage:
      description: Only with `dryRun`. The answer then has the members of a `MailPreview`, in this language.
      type: string
      examples: [ja]

    MailPreview:
      type: object
      properties:
        recipients: {$ref: "#/components/schemas/Count", description: The different addresses that hold valid tickets.}
        withoutAddress: {$ref: "#/components/schemas/Count", description: The holders who have none.}
        mail:
          description: As one of them would get it, but with a link that opens nothing. Null if nobody would.
          type: [object, "null"]
          additionalProperties: false
          required: [subject, text, html]
          properties:
            subject: {type: string}
            text: {type: string}
            html: {type: string}

    Announcements:
      description: The newest 20 since the order was made, the newest first. Absent or null if there are none.
      type: [array, "null"]
      items:
        type: object
        additionalProperties: false
        required: [at, subject, message]
        properties:
          at: {$ref: "#/components/schemas/Time"}
          subject: {anyOf: [$ref: "#/components/schemas/Words", type: "null"]}
          message: {$ref: "#/components/schemas/Words"}

    Change:
      description: A step that reaches every paid order of an event, a day or a slot.
      type: object
      additionalProperties: false
      required: [changeId, kind, day, slot, message, state, orders, ordersDone, failures, createdAt, finishedAt]
      properties:
        changeId: {type: string, format: uuid}
        kind: {enum: [cancel, postpone, announce]}
        day: {type: [string, "null"]}
        slot: {type: [string, "null"]}
        message: {$ref: "#/components/schemas/Words"}
        state: {enum: [running, done]}
        orders: {$ref: "#/components/schemas/Count"}
        ordersDone: {$ref: "#/components/schemas/Count"}
        failures:
          description: Up to 20 of the orders that have failed so far. They are tried again.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [orderId, error]
            properties:
              orderId: {type: string, format: uuid}
              error: {type: string}
        createdAt: {type: string, format: date-time}
        finishedAt: {type: [string, "null"], format: date-time}
        # The members of one kind of change follow.
        startsAt: {type: string, format: date-time, description: A postponement's new start.}
        formerStartsAt: {type: [string, "null"], format: date-time}
        refundsUntil: {type: string, format: date-time}
        moved:
          description: Each other setting that a postponement has moved, such as `doorsAt` or `names.until`.
          type: object
          additionalProperties: {type: string, format: date-time}
        readmitted:
          anyOf: [$ref: "#/components/schemas/Count", type: "null"]
          description: How many used tickets a postponement lets in again. Null for a short delay, which lets in none.
        subject: {anyOf: [$ref: "#/components/schemas/Words", type: "null"], description: "announce: the mail's heading."}
        amount: {$ref: "#/components/schemas/Money", description: "cancel: what the refunds came to as it began."}
        currency: {$ref: "#/components/schemas/Currency"}
        refundUsed: {type: boolean}
        refundsDue: {$ref: "#/components/schemas/Count", description: "cancel: its refunds so far that are not paid out yet."}
        amountDue: {$ref: "#/components/schemas/Money", description: "cancel: their sum."}

    Words:
      description: A text for people, or one for each language. English stands in for a missing one.
      type: [string, object]
      additionalProperties: {type: [string, "null"]}
      examples: [Under 16, {en: Under 16, ja: 16歳未満}]

    Percent: {type: number, minimum: 0, maximum: 100, description: With at most four decimals.}

    Tier:
      description: |
        A kind of ticket. It may set one of `price`, `percentOff` and `amountOff`, and otherwise costs
        the place's base price. An event's first tier is the default, and can have no rule.
      type: object
      additionalProperties: false
      required: [id]
      properties:
        id: {type: string}
        name: {$ref: "#/components/schemas/Words"}
        price: {$ref: "#/components/schemas/Money"}
        percentOff: {$ref: "#/components/schemas/Percent"}
        amountOff: {$ref: "#/components/schemas/Money"}
        needs: {type: string, description: A tier of which the order must have a ticket too.}
        maxEach:
          description: |
            How many an order may have for each ticket of that tier. By default 1 if that tier is
            `accessible`, and otherwise any number.
          type: integer
          minimum: 1
        sections: {type: array, minItems: 1, items: {type: string}, description: It is only for these.}
        accessible: {type: boolean, description: It is only for wheelchair places.}
        hidden: {type: boolean, description: A code opens it.}
        staffOnly: {type: boolean, description: Only the box office sells it.}

    Fees:
      description: For each ticket that is not free. The percentage is of its discounted face value.
      type: [object, "null"]
      additionalProperties: false
      properties:
        perTicket: {$ref: "#/components/schemas/Money", default: 0}
        percent: {$ref: "#/components/schemas/Percent", default: 0}

    Tax:
      description: On each ticket with its fee.
      type: [object, "null"]
      additionalProperties: false
      properties:
        name: {type: string, description: Required.}
        percent: {$ref: "#/components/schemas/Percent", description: Required.}
        included: {type: boolean, default: true, description: "If false, it is added to the price."}

    PriceList:
      type: object
      additionalProperties: false
      required: [tiers, prices]
      properties:
        tiers: {type: array, items: {$ref: "#/components/schemas/Tier"}}
        prices:
          description: One for each tier and base price, whether or not the tier may have such a place.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [basePrice, tier, price, faceValue, discount, fee, tax]
            properties:
              basePrice: {type: [integer, "null"], description: The seat file's price. Null in a slot.}
              tier: {type: [string, "null"], description: Null if the event has no tiers.}
              price: {$ref: "#/components/schemas/Money", description: All that is paid.}
              faceValue: {$ref: "#/components/schemas/Money"}
              discount: {$ref: "#/components/schemas/Money"}
              fee: {$ref: "#/components/schemas/Money"}
              tax: {$ref: "#/components/schemas/Money"}

    Availability:
      type: object
      additionalProperties: false
      required: [available, held, sold, sections]
      properties:
        available: {$ref: "#/components/schemas/Count"}
        held: {$ref: "#/components/schemas/Count"}
        sold: {$ref: "#/components/schemas/Count"}
        sections:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [section, standing, available, held, sold, minPrice, maxPrice]
            properties:
              section: {type: string}
              standing: {type: boolean, description: "It has no seats, so ask for a `quantity`."}
              minPrice: {type: [integer, "null"], description: Null if all of it is blocked.}
              maxPrice: {type: [integer, "null"]}
              available: {$ref: "#/components/schemas/Count"}
              held: {$ref: "#/components/schemas/Count"}
              sold: {$ref: "#/components/schemas/Count"}

    SeatFacts:
      type: object
      required: [id, section, row, number, price, x, y, tags, accessible]
      properties:
        id: {type: string}
        section: {type: string}
        row: {type: [string, "null"]}
        number: {type: [string, "null"]}
        price:
          $ref: "#/components/schemas/Money"
          description: For the public, all that the first tier pays. For the operator, the base price.
        x: {type: [number, "null"]}
        y: {type: [number, "null"]}
        tags: {type: array, items: {type: string}}
        accessible: {type: boolean}

    Seat:
      $ref: "#/components/schemas/SeatFacts"
      maxProperties: 10
      required: [available]
      properties:
        available: {type: boolean}

    SeatWithStatus:
      $ref: "#/components/schemas/SeatFacts"
      maxProperties: 10
      required: [status]
      properties:
        status: {enum: [AVAILABLE, HELD, SOLD, BLOCKED]}

    SeatColumns:
      description: Each list has one entry for each seat, in the order of the whole seat list.
      type: object
      required: [ids, sections, rows, numbers, prices, accessible, xs, ys]
      properties:
        ids: {type: array, items: {type: string}}
        sections: {type: array, items: {type: string}}
        rows: {type: array, items: {type: [string, "null"]}}
        numbers: {type: array, items: {type: [string, "null"]}}
        prices: {type: array, items: {$ref: "#/components/schemas/Money"}}
        basePrices:
          description: The keys into the price list. Null if the event has no tiers, fees or tax.
          type: [array, "null"]
          items: {$ref: "#/components/schemas/Money"}
        accessible: {type: array, items: {type: boolean}}
        xs: {type: array, items: {type: [number, "null"]}}
        ys: {type: array, items: {type: [number, "null"]}}

    SeatBits:
      type: object
      additionalProperties: false
      required: [mapVersion, count, available]
      properties:
        mapVersion: {$ref: "#/components/schemas/MapVersion"}
        count: {$ref: "#/components/schemas/Count", description: Of the seats.}
        available:
          description: |
            A bit for each seat, in the order of the whole seat list, and 1 if it is available. The
            first seat is the first byte's highest bit.
          type: string
          contentEncoding: base64

    SlotFacts:
      type: object
      required: [id, startsAt, lastEntryAt, salesEndAt, state, available, prices, priceVersion]
      properties:
        id: {$ref: "#/components/schemas/SlotId"}
        startsAt: {$ref: "#/components/schemas/Time", description: With the event's offset.}
        lastEntryAt: {$ref: "#/components/schemas/Time"}
        cancelled: {const: true, description: Only if it is. It is then `closed` for good.}
        salesEndAt: {$ref: "#/components/schemas/Time"}
        state:
          description: "`ended` from `salesEndAt`, and `closed` by the operator."
          enum: [open, soldOut, ended, closed]
        available: {$ref: "#/components/schemas/Count"}
        prices: {$ref: "#/components/schemas/Prices"}
        priceVersion: {$ref: "#/components/schemas/PriceVersion"}

    Slot:
      $ref: "#/components/schemas/SlotFacts"
      maxProperties: 9

    SlotWithCounts:
      $ref: "#/components/schemas/SlotFacts"
      maxProperties: 14
      required: [capacity, held, sold, blocked, closed]
      properties:
        capacity: {$ref: "#/components/schemas/Count"}
        held: {$ref: "#/components/schemas/Count"}
        sold: {$ref: "#/components/schemas/Count"}
        blocked:
          $ref: "#/components/schemas/Count"
          description: All the free places, once the slot is closed or has ended.
        closed: {type: boolean}

    Calendar:
      type: object
      additionalProperties: false
      required: [days]
      properties:
        days:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [date, state, openSlots]
            properties:
              date: {$ref: "#/components/schemas/Date"}
              state:
                description: The first that any slot of the day has. With no slot it is `closed`.
                enum: [open, soldOut, ended, closed]
              openSlots: {$ref: "#/components/schemas/Count"}
              slots: {$ref: "#/components/schemas/Count", description: This and the rest are only for staff.}
              capacity: {$ref: "#/components/schemas/Count"}
              held: {$ref: "#/components/schemas/Count"}
              sold: {$ref: "#/components/schemas/Count"}

    SlotPlan:
      type: object
      additionalProperties: false
      required: [from, to, times, minutes, capacity, prices]
      properties:
        from: {$ref: "#/components/schemas/Date"}
        to: {$ref: "#/components/schemas/Date", description: "Included, and within three years."}
        times:
          description: Each slot's start, in the event's time zone.
          type: array
          minItems: 1
          uniqueItems: true
          items: {type: string, pattern: '^\d\d:\d\d$'}
        weekdays:
          description: Names such as `mon`, or 1 (Monday) to 7 (Sunday). By default all.
          type: array
          minItems: 1
          items: {type: [string, integer]}
        except:
          description: Days on which to add nothing.
          type: array
          items: {$ref: "#/components/schemas/Date"}
        minutes:
          description: From a slot's start to its last entry.
          type: integer
          minimum: 1
          maximum: 1440
        cutoffMinutes: {$ref: "#/components/schemas/CutoffMinutes", default: 0}
        mixed: {type: boolean, description: Allows slots beside seats or standing areas.}
        capacity: {type: integer, minimum: 1, maximum: 1000000}
        prices: {$ref: "#/components/schemas/Prices"}

    CutoffMinutes:
      description: How long before its last entry a slot's sale ends.
      type: integer
      minimum: 0

    SlotChange:
      description: |
        Orders keep their places, and the prices that they were held at. When the capacity falls,
        blocked places are the last to be removed.
      type: object
      additionalProperties: false
      properties:
        capacity: {type: integer, minimum: 0, maximum: 1000000}
        prices:
          description: A merge patch. Tiers that it leaves out stay, and null removes one.
          type: object
          additionalProperties: {type: [integer, "null"], minimum: 0}
        cutoffMinutes: {$ref: "#/components/schemas/CutoffMinutes"}
        closed: {type: boolean}

    SlotRangeChange:
      description: A `SlotChange`, with the days and times of the slots that it is for.
      type: object
      additionalProperties: false
      required: [from, to]
      properties:
        from: {$ref: "#/components/schemas/Date"}
        to: {$ref: "#/components/schemas/SlotPlan/properties/to"}
        weekdays: {$ref: "#/components/schemas/SlotPlan/properties/weekdays"}
        times:
          $ref: "#/components/schemas/SlotPlan/properties/times"
          description: Only the slots with these starts. By default all.
        except:
          $ref: "#/components/schemas/SlotPlan/properties/except"
          description: Days to leave as they are.
        capacity: {$ref: "#/components/schemas/SlotChange/properties/capacity"}
        prices: {$ref: "#/components/schemas/SlotChange/properties/prices"}
        cutoffMinutes: {$ref: "#/components/schemas/CutoffMinutes"}
        closed: {type: boolean}

    BlockChange:
      type: object
      unevaluatedProperties: false
      oneOf:
        - required: [seats]
          properties:
            seats: {type: array, minItems: 1, uniqueItems: true, items: {type: string}}
            blocked: {type: boolean, default: true}
        - required: [area, blocked]
          properties:
            area:
              description: |
                A standing area's id. By default that is its section, followed by `/accessible` or
                `/blocked` where the seat file marks it so.
              type: string
            blocked: {$ref: "#/components/schemas/Count", description: How many in all.}
        - required: [slot, blocked]
          properties:
            slot: {$ref: "#/components/schemas/SlotId"}
            blocked: {$ref: "#/components/schemas/Count", description: How many in all.}

    TypedCode:
      description: |
        A promo code or a personal code, of up to 128 bytes. Letter case, character width and
        surrounding spaces do not count.
      type: string
    CodeList:
      {type: array, minItems: 1, maxItems: 500000, items: {$ref: "#/components/schemas/TypedCode"}}
    NewCodes:
      type: object
      additionalProperties: false
      allOf:
        - oneOf: [required: [codes], required: [generate]]
        - oneOf: [required: [percentOff], required: [amountOff], required: [tier], required: [lane]]
      properties:
        codes: {$ref: "#/components/schemas/CodeList"}
        generate: {type: integer, minimum: 1, maximum: 500000, description: How many random codes.}
        uses:
          description: How many orders may have each code. With `lane`, how many customers, up to 100,000.
          type: integer
          minimum: 1
          maximum: 1000000000
          default: 1
        endsAt: {$ref: "#/components/schemas/TimeOrNull"}
        percentOff: {type: number, exclusiveMinimum: 0, maximum: 100, description: Off each ticket.}
        amountOff: {$ref: "#/components/schemas/Money", minimum: 1, description: Off each ticket.}
        tier: {type: string, description: The hidden tier that they open.}
        lane: {type: string, description: The name of the lane that they let a customer into.}
    Code:
      type: object
      additionalProperties: false
      required: [code, state, uses, held, used, percentOff, amountOff, currency, tier, endsAt]
      properties:
        code: {type: string, description: In capitals.}
        state:
          description: In the last four a fan gets `code_ended`.
          enum: [open, spent, ended, tierRemoved, currencyChanged, laneRemoved]
        uses: {$ref: "#/components/schemas/Count"}
        held: {$ref: "#/components/schemas/Count", description: By fans' running holds.}
        used: {$ref: "#/components/schemas/Count", description: "By invoices, orders once paid, or customers."}
        lane: {type: string, description: Only a personal code has this and `usedBy`.}
        usedBy:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [customerId, guest, usedAt]
            properties:
              customerId: {type: [string, "null"], description: Null once it is erased.}
              guest: {type: boolean}
              usedAt: {$ref: "#/components/schemas/Time"}
        percentOff: {type: [number, "null"]}
        amountOff: {type: [integer, "null"]}
        currency: {type: [string, "null"], description: Of `amountOff`.}
        tier: {type: [string, "null"]}
        endsAt: {$ref: "#/components/schemas/TimeOrNull"}

    HoldRequest:
      $ref: "#/components/schemas/HoldFields"
      unevaluatedProperties: false

    OfficeOrderRequest:
      $ref: "#/components/schemas/HoldFields"
      unevaluatedProperties: false
      required: [payment]
      properties:
        payment: {$ref: "#/components/schemas/OfficePayment"}
        name: {type: string, maxLength: 200, description: Whom it is for. Only staff see it.}
        note: {type: string, maxLength: 500, description: Only staff see it.}
        reference:
          description: The card terminal's or the till's, shown as `paymentReference`.
          type: string
          maxLength: 255
        dueAt:
          $ref: "#/components/schemas/Time"
          description: |
            Of an invoice. By default it is in 14 days, or when the event or the slot starts if
            that is sooner.
        passWaitlist: {type: boolean, default: false, description: Takes places to which the waiting list has first claim.}
        waiveFee: {type: boolean, default: false, description: Leaves the fee off.}
        blocked:
          description: |
            Takes the `quantity` or the `slot`'s places from those that are blocked or closed. They
            are off sale again if the order lets go of them.
          type: boolean
          default: false

    OfficePayment:
      description: Every part of a `comp`'s price is 0. `card` is the box office's own terminal.
      enum: [comp, cash, card, invoice]

    ListedGuest:
      type: object
      additionalProperties: false
      required: [line, name, email, result, quantity, seats, section, slot, orderId, orderKey]
      properties:
        line: {type: integer}
        name: {type: [string, "null"]}
        email: {type: [string, "null"]}
        result:
          description: |
            A guest who is `known` had their order already. So had one who is `withdrawn`, but it
            has been refunded or has ended, and is not issued again.
          enum: [added, known, withdrawn]
        quantity: {type: integer}
        seats: {type: array, items: {type: string}}
        section: {type: [string, "null"]}
        slot: {type: [string, "null"]}
        orderId: {type: [string, "null"], description: Null if a dry run would add it.}
        orderKey: {type: [string, "null"]}

    HoldFields:
      type: object
      properties:
        code:
          description: A promo code, as in `TypedCode`. A blank one is no code.
          type: [string, "null"]
        email: {type: string, description: The buyer's address. By default the JWT's.}
        language:
          description: >-
            Of the mail and the tickets: the tag of one of the installation's catalogues, which are
            `en`, `ja` and `ko` unless it has added others. By default from `Accept-Language`, else English.
          type: string
          examples: [en, ja, ko]
        expectedTotal:
          $ref: "#/components/schemas/Money"
          description: What the buyer was shown. With any other total, nothing is held.
        tiers:
          description: |
            How many of each tier, 1 to 1,000 in all. Beside `seats` or `quantity` they must add up
            to the party, and without them all are of the event's first tier. Reduced tiers take the
            cheapest places that they may have.
          type: object
          additionalProperties: {$ref: "#/components/schemas/Count"}
      oneOf:
        - title: Named seats
          required: [seats]
          properties:
            seats:
              {type: array, minItems: 1, maxItems: 1000, uniqueItems: true, items: {type: string}}
        - title: Best available
          description: |
            Seats side by side in one row, or places in one standing area, whichever ranks better.
            Of the blocks that leave no single seat beside them, it is the one with the best seat.
            If the best hundred seats have no such block, it is the block with the best seat.
            Buyers who ask at the same moment are spread over the best rows.
          required: [quantity]
          properties:
            quantity: {type: integer, minimum: 1, maximum: 1000}
            section: {type: string}
            maxPrice: {$ref: "#/components/schemas/Money", description: "For each place, with its fee and tax, before any code."}
            accessible:
              description: At least one place is to be accessible. Without this, none is.
              type: boolean
              default: false
            split:
              description: If the party cannot be together, the best single seats will do.
              type: boolean
              default: false
        - title: Timed entry
          required: [slot, tiers]
          properties:
            slot: {$ref: "#/components/schemas/SlotId"}

    Order:
      $ref: "#/components/schemas/OrderFacts"
      unevaluatedProperties: false

    OrderFacts:
      type: object
      required: [reference, receipt,
                 orderId, orderKey, email, eventId, status, total, currency, expiresAt, payBy,
                 items, tickets, lastPayment]
      properties:
        orderId: {type: string}
        code:
          description: The promo code that it uses. Null also if the hold's code changed nothing.
          type: [string, "null"]
        reference:
          type: string
          pattern: "^[0-9A-HJKMNP-TV-Z]{4}-[0-9A-HJKMNP-TV-Z]{4}$"
          description: For people to quote. It is unique, but it can be guessed, and opens nothing.
        receipt:
          description: Null unless the order is `PAID` or `REFUNDED`.
          oneOf: [$ref: "#/components/schemas/Receipt", type: "null"]
        orderKey:
          type: [string, "null"]
          description: Lets its bearer see and release the order, until the address is changed.
        email: {type: [string, "null"], description: "Where the tickets go, as people spell it."}
        eventId: {$ref: "#/components/schemas/EventId"}
        status: {enum: [PENDING, PAID, EXPIRED, CANCELLED, REFUNDED]}
        payment:
          $ref: "#/components/schemas/OfficePayment"
          description: Only in an order of the box office.
        dueAt: {$ref: "#/components/schemas/Time", description: Only in an invoice.}
        total: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        expiresAt: {$ref: "#/components/schemas/Time", description: When an unpaid hold lapses.}
        payBy:
          $ref: "#/components/schemas/Time"
          description: |
            When checkout closes, which is the deadline to show a buyer. Unless the order is free,
            it is a fifth of the hold, a minute at most, before `expiresAt`.
        items:
          description: One for each place, as it was when held. Named seats are in the order asked.
          type: array
          minItems: 1
          items:
            type: object
            additionalProperties: false
            required: [seat, section, row, number, slot, tier, price, priceVersion, faceValue,
                       discount, fee, tax]
            properties:
              seat: {type: [string, "null"], description: Null in a standing area or a slot.}
              section: {type: [string, "null"], description: Null in a slot.}
              row: {type: [string, "null"]}
              number: {type: [string, "null"]}
              slot: {type: [string, "null"]}
              tierName: {type: [string, "null"], description: In the order's language.}
              tier: {type: [string, "null"]}
              price:
                $ref: "#/components/schemas/Money"
                description: "`faceValue` - `discount` + `fee`, and `tax` where that is added."
              priceVersion: {$ref: "#/components/schemas/PriceVersion"}
              faceValue: {$ref: "#/components/schemas/Money"}
              discount: {$ref: "#/components/schemas/Money"}
              fee: {$ref: "#/components/schemas/Money"}
              tax: {$ref: "#/components/schemas/Money"}
        tax: {$ref: "#/components/schemas/Tax", description: "The event's, as it was at the hold."}
        tickets:
          description: Empty until paid, and then the current ticket of each item, in their order.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [ticketId, reference, status, code, usedAt, voidedAs]
            properties:
              ticketId: {type: string}
              reference: {type: string, description: "The order's, and its line: `7K3M-9QX2-1`."}
              status: {enum: [valid, void]}
              code: {type: [string, "null"], description: Null until the ticket is signed.}
              transferId:
                description: Null unless a friend has accepted it. Only they see its `code`.
                type: [string, "null"]
              usedAt: {$ref: "#/components/schemas/TimeOrNull", description: When it was admitted.}
              voidedAs:
                description: |
                  Null while it is valid. Money is paid or due only if it is `refunded`. It is
                  `reversed` if the money went back another way, and else `cancelled`.
                enum: [refunded, reversed, cancelled, null]
        announcements: {$ref: "#/components/schemas/Announcements"}
        names:
          description: |
            The name on each of the `items`. It is absent if none has one. A friend's is null,
            except for staff.
          type: array
          items: {type: [string, "null"]}
        codesAt:
          $ref: "#/components/schemas/Time"
          description: Only while the event holds the codes back. Until then each `code` is null.
        may:
          description: |
            Only in a `PAID` order. It has an entry for each step that the buyer can take now, whose
            `until` is when that ends, or null if no time is set.

            `refund` also has the `ticketIds` that can be given back, the `amount` that they would
            return, and whether the show was `postponed` since the order was made.
            `return` has the `ticketIds` that can be handed back, and the `amount` that they bring if all sell.
          type: object
          additionalProperties:
            type: object
            required: [until]
            properties:
              until: {$ref: "#/components/schemas/TimeOrNull"}
        returns:
          description: Only if it has any, the tickets that its buyer has handed back for the waiting list.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [ticketId, state]
            properties:
              ticketId: {type: string}
              state:
                description: Only one that is `waiting` can be taken back. An `unsold` one is the buyer's again.
                enum: [waiting, offered, sold, unsold]
        transfers:
          description: Once it is paid, each offer of its tickets to a friend, the oldest first.
          type: array
          items: {$ref: "#/components/schemas/Transfer"}
        cancelled: {$ref: "#/components/schemas/Cancellation", description: Only if its event or slot is cancelled.}
        isOffer: {const: true, description: Only if the waiting list or a ballot made the order.}
        exchangeOf:
          description: |
            Only in an order that pays the difference of a dearer slot: the order that moves. Its
            `items` are that order's as they will be, and its `total` is the difference. It has that
            order's key, and never any tickets.
          type: string
        exchanges:
          description: |
            Only in an order that has moved to another slot: each change, the oldest first. `items`
            and `total` are then the present ones, while `receipt` is still of the first payment.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [formerSlot, slot, at, difference, orderId]
            properties:
              formerSlot: {$ref: "#/components/schemas/SlotId"}
              slot: {$ref: "#/components/schemas/SlotId"}
              at: {$ref: "#/components/schemas/Time"}
              difference: {type: integer, description: Below 0 if it was refunded.}
              orderId: {type: [string, "null"], description: "Of the order that paid it, with its receipt."}
        net:
          description: Only with `exchanges`. All its payments, less all that has gone back.
          type: integer
        lastPayment:
          description: |
            What became of paying for an order that is `EXPIRED` or `CANCELLED`: its latest payment
            with a refund due, or else one that was taken back or the failure that released it.
            Otherwise null.
          type: [object, "null"]
          additionalProperties: false
          required: [outcome, reason]
          properties:
            outcome: {enum: [refundDue, reversed, released]}
            reason: {type: [string, "null"], description: As in `PaymentOutcome`.}

    TransferStatus:
      description: |
        An offer has `lapsed` if one of its tickets is used or void, or transfers have ended. It is
        `returned` once all its valid tickets have gone back to the buyer.
      enum: [offered, accepted, withdrawn, declined, lapsed, returned]

    Transfer:
      type: object
      additionalProperties: false
      required: [transferId, status, email, references, createdAt, changedAt]
      properties:
        transferId: {type: string}
        status: {$ref: "#/components/schemas/TransferStatus"}
        email: {type: [string, "null"], description: "The friend's, or null if it has been erased."}
        references:
          description: Of its tickets. A ticket's `reference` stays when its id and code change.
          type: array
          items: {type: string}
        createdAt: {$ref: "#/components/schemas/Time"}
        changedAt: {$ref: "#/components/schemas/Time"}

    ReceivedTransfer:
      description: A transfer as the friend sees it, with nothing of the buyer or of money.
      type: object
      additionalProperties: false
      required: [transferId, eventId, status, until, needsNames, codesAt, items, tickets]
      properties:
        transferId: {type: string}
        eventId: {$ref: "#/components/schemas/EventId"}
        status: {$ref: "#/components/schemas/TransferStatus"}
        until: {$ref: "#/components/schemas/TimeOrNull", description: When an open offer lapses.}
        cancelled: {$ref: "#/components/schemas/Cancellation"}
        needsNames: {type: boolean, description: Whether accepting takes a name for each ticket.}
        mayName:
          description: The indexes of the `items` whose names can be changed now, and until when.
          type: [object, "null"]
          required: [until, items]
          properties:
            until: {$ref: "#/components/schemas/TimeOrNull"}
            items: {type: array, items: {type: integer}}
        announcements: {$ref: "#/components/schemas/Announcements"}
        codesAt: {$ref: "#/components/schemas/TimeOrNull", description: "While codes are held back, when they come."}
        items:
          description: The places, while it is `offered` or `accepted`.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [seat, section, row, number, slot, tier, tierName]
            patternProperties:
              "^(seat|section|row|number|slot|tier|tierName)$": {type: [string, "null"]}
        tickets:
          description: Once it is `accepted`, the current ticket of each item.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [ticketId, reference, status, code, name, usedAt, voidedAs]
            properties:
              ticketId: {type: string}
              reference: {type: string}
              status: {enum: [valid, void]}
              code: {type: [string, "null"], description: Null until it is signed and `codesAt` has come.}
              name: {type: [string, "null"]}
              usedAt: {$ref: "#/components/schemas/TimeOrNull"}
              voidedAs: {enum: [cancelled, null]}

    Receipt:
      description: |
        What was paid, and what has gone back. Only `refunds` and `net` ever change. `total` is
        `faceValue` - `discount` + `fee`, and the tax if it is not included.
      type: object
      additionalProperties: false
      required: [number, reference, paidAt, date, paidBy, test, seller, eventName, currency, lines,
                 faceValue, discount, code, fee, tax, total, refunds, net]
      properties:
        number:
          type: [integer, "null"]
          description: Unique in the installation, and rising. Null in a rehearsal.
        reference: {type: string}
        paidAt: {$ref: "#/components/schemas/Time"}
        date: {type: string, format: date, description: "Of the payment, in the event's time zone."}
        paidBy: {$ref: "#/components/schemas/Provider"}
        test:
          type: boolean
          description: It was paid in a rehearsal, by the demo provider, or with a Stripe test key.
        seller:
          type: [object, "null"]
          properties:
            name: {type: string}
            address: {type: [string, "null"]}
            taxNumber: {type: [string, "null"]}
        eventName: {type: string}
        currency: {$ref: "#/components/schemas/Currency"}
        lines:
          description: Tickets that are alike make one line. Its amounts are of each of them.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [section, slot, tier, tierName, quantity, price, faceValue, discount, fee, tax]
            properties:
              section: {type: [string, "null"]}
              slot: {type: [string, "null"]}
              tier: {type: [string, "null"]}
              tierName: {type: [string, "null"]}
              quantity: {type: integer, minimum: 1}
              price: {$ref: "#/components/schemas/Money"}
              faceValue: {$ref: "#/components/schemas/Money"}
              discount: {$ref: "#/components/schemas/Money"}
              fee: {$ref: "#/components/schemas/Money"}
              tax: {$ref: "#/components/schemas/Money"}
        faceValue: {$ref: "#/components/schemas/Money"}
        discount: {$ref: "#/components/schemas/Money"}
        code: {type: [string, "null"]}
        fee: {$ref: "#/components/schemas/Money"}
        tax:
          type: [object, "null"]
          additionalProperties: false
          required: [name, percent, included, amount]
          properties:
            name: {type: string}
            percent: {type: number}
            included: {type: boolean}
            amount: {$ref: "#/components/schemas/Money"}
        total: {$ref: "#/components/schemas/Money"}
        refunds:
          description: |
            Each refund that is paid or due, without any fee that was kept. What chargebacks and
            refunds at the provider have taken is one entry, of the kind `reversed`.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [kind, date, amount, feeKept]
            properties:
              feeKept: {$ref: "#/components/schemas/Money"}
              kind: {enum: [refunded, reversed]}
              date: {type: string, format: date}
              amount: {$ref: "#/components/schemas/Money"}
        net:
          type: integer
          description: "`total` less `refunds`. It is below 0 if money has gone back twice."

    OrderDossier:
      $ref: "#/components/schemas/OrderFacts"
      unevaluatedProperties: false
      required: [customerId, guest, createdAt, payments, refunds, reversals, voids, replacedTickets,
                 mails]
      properties:
        customerId: {type: string, description: Empty in an order of the box office.}
        needsNames: {type: boolean, description: The event's `names.required`.}
        eventName: {type: string}
        timeZone: {type: string, description: The event's.}
        keptOffSale:
          description: The void tickets that were used, and whose places are still blocked.
          type: array
          items: {type: string}
        guest: {type: boolean}
        name: {type: string, description: "This and the next two are the box office's, if given."}
        note: {type: string}
        paymentReference: {type: string}
        scans:
          description: Each time that one of its tickets let someone in, the oldest first.
          type: array
          items: {$ref: "#/components/schemas/Scan"}
        replacedTickets:
          description: Those that new tickets have taken the place of, the oldest first.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [ticketId, replacedAt]
            properties:
              ticketId: {type: string}
              replacedAt: {$ref: "#/components/schemas/Time"}
        createdAt: {$ref: "#/components/schemas/Time"}
        payments:
          description: Every success and failure that named the order, the oldest first.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [paymentId, provider, amount, currency, outcome, reason, receivedAt]
            properties:
              paymentId: {type: string}
              provider: {$ref: "#/components/schemas/Provider"}
              amount: {$ref: "#/components/schemas/Money"}
              currency: {$ref: "#/components/schemas/Currency"}
              outcome: {$ref: "#/components/schemas/PaymentOutcome/properties/outcome"}
              reason: {type: [string, "null"], description: As in `PaymentOutcome`.}
              receivedAt: {$ref: "#/components/schemas/Time"}
        refunds: {type: array, items: {$ref: "#/components/schemas/Refund"}}
        reversals: {type: array, items: {$ref: "#/components/schemas/Reversal"}}
        voids:
          description: Each time that tickets were voided, the oldest first.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [refundId, ticketIds, cause, reason, voidedAt]
            properties:
              refundId: {type: string, description: As in `ticket-voided`.}
              ticketIds: {type: array, items: {type: string}}
              cause:
                description: A refund by the operator or the buyer, a voiding with no payout, or a reversal.
                enum: [operator, buyer, returned, event_cancelled, voided, reversed]
              reason: {type: [string, "null"], description: The operator's words.}
              voidedAt: {$ref: "#/components/schemas/Time"}
        mails:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [kind, status, sentAt]
            properties:
              transferId: {type: string, description: Only if it is for that transfer's friend.}
              kind: {type: string, description: "Such as `tickets`, `refund` or `announcement`."}
              status: {enum: [due, sent, parked, dropped]}
              sentAt: {$ref: "#/components/schemas/TimeOrNull"}

    Provider:
      description: Who took the money. `notice` is the operator's own provider.
      enum: [notice, stripe, demo, free, comp, cash, card, invoice]

    OrderSummary:
      description: Whose order an item is about. Only the lists have these, and only what is known.
      type: object
      properties:
        orderReference: {type: string}
        email: {type: string}
        name: {type: string, description: The box office's.}
        customerId: {type: string}
        eventId: {type: [string, "null"]}
        eventName: {type: string}
        timeZone: {type: string}

    Refund:
      $ref: "#/components/schemas/OrderSummary"
      unevaluatedProperties: false
      required: [id, refundId, orderId, eventId, paymentId, provider, amount, withheld, currency,
                 reason, createdAt, settledAt, reference, lastError]
      properties:
        id: {type: string}
        refundId: {type: string, description: "The same, as `refund-requested` calls it."}
        orderId: {type: string}
        eventId: {type: [string, "null"], description: Null for an unknown order.}
        paymentId: {type: string}
        provider: {$ref: "#/components/schemas/Provider"}
        amount: {$ref: "#/components/schemas/Money"}
        withheld:
          $ref: "#/components/schemas/Money"
          description: Left out of `amount`, because a reversal has given it back already.
        feeKept:
          $ref: "#/components/schemas/Money"
          description: Left out of `amount`, because of `keepFee`.
        currency: {$ref: "#/components/schemas/Currency"}
        reason:
          description: |
            `operator`; `buyer`, for their own refund; `returned`, for a return that sold;
            `reversed`, for a refund in Stripe's dashboard that failed; or why the
            payment bought nothing.
          type: string
        createdAt: {$ref: "#/components/schemas/Time"}
        settledAt: {$ref: "#/components/schemas/TimeOrNull", description: Null while it is due.}
        settledBy: {type: string, description: "The member's name, only in `already_settled`."}
        reference: {type: [string, "null"], description: The provider's id for it.}
        lastError: {type: [string, "null"], description: Why the provider has not paid it out.}

    Reversal:
      description: Money that went back to the buyer without onsale.
      $ref: "#/components/schemas/OrderSummary"
      unevaluatedProperties: false
      required: [id, orderId, eventId, paymentId, kind, reference, amount, currency, receivedAt,
                 restoredAt, flagged]
      properties:
        id: {type: string}
        orderId: {type: string}
        eventId: {type: [string, "null"], description: Null for an unknown order.}
        paymentId: {type: string}
        kind:
          description: A chargeback or a refund at Stripe, or another provider's notice.
          enum: [dispute, refund, notice]
        reference: {type: string, description: "Stripe's id for it, or the notice's `reversalId`."}
        amount: {$ref: "#/components/schemas/Money"}
        currency: {$ref: "#/components/schemas/Currency"}
        receivedAt: {$ref: "#/components/schemas/Time"}
        restoredAt:
          $ref: "#/components/schemas/TimeOrNull"
          description: When the dispute was won or the refund failed.
        flagged:
          description: >-
            It is a part, or the buyer has had this money twice, or its payment is unknown. If it is
            restored, it may have paid a refund that was settled by hand, or it matches no reversal.
          type: boolean

    Parked:
      $ref: "#/components/schemas/OrderSummary"
      unevaluatedProperties: false
      required: [id, kind, consumer, reason, orderId, parkedAt, topic, partition, offset, value]
      properties:
        id: {type: string}
        kind: {enum: [message, mail]}
        consumer: {type: string, description: The service that parked it.}
        reason: {type: string, description: For people.}
        orderId: {type: [string, "null"], description: Null if the message names none.}
        parkedAt: {$ref: "#/components/schemas/Time"}
        topic: {type: [string, "null"], description: "Null for a mail, as are the next three."}
        partition: {type: [integer, "null"]}
        offset: {type: [integer, "null"]}
        value:
          description: The first 1,000 bytes, with those outside ASCII as octal escapes.
          type: [string, "null"]

    ScanId:
      description: New for each scan. A retry of the scan that admitted is `admitted`.
      type: string
      maxLength: 128
    GateName: {type: string, maxLength: 100, description: Where the device stands. At most 100 bytes.}
    ScanResult:
      description: |
        - `admitted`: let the bearer in.
        - `alreadyUsed`: another scan admitted the ticket, at `usedAt`.
        - `void`: it was refunded, cancelled or replaced, or its payment was taken back.
        - `outsideWindow`: its slot has not started, or the last entry has passed, by more than the
          event's `entryGraceMinutes`.
        - `wrongEvent`: it is another event's.
        - `invalid`: it is no ticket.
      enum: [admitted, alreadyUsed, void, outsideWindow, wrongEvent, invalid]

    Checkin:
      type: object
      additionalProperties: false
      required: [result]
      properties:
        result: {$ref: "#/components/schemas/ScanResult"}
        timing: {enum: [early, late], description: With `outsideWindow`.}
        name:
          description: |
            The name on a valid ticket, or null if it needs one and has none. A search by reference
            gives it only to a supervisor.
          type: [string, "null"]
        ticket: {$ref: "#/components/schemas/DoorTicket"}
        event:
          description: With `wrongEvent`, the event that the ticket is for.
          type: object
          additionalProperties: false
          required: [id, name, startsAt, timeZone]
          properties:
            id: {type: string}
            name: {$ref: "#/components/schemas/Words"}
            startsAt: {$ref: "#/components/schemas/TimeOrNull"}
            timeZone: {type: string}
      if: {properties: {result: {enum: [wrongEvent, invalid]}}}
      then: {not: {required: [ticket]}}
      else: {required: [ticket]}

    DoorTicket:
      type: object
      additionalProperties: false
      required: [ticketId, reference, digest, seat, section, row, number, slot, slotStartsAt,
                 lastEntryAt, tier, tierName, usedAt, gate, voidedAs]
      properties:
        ticketId: {type: string}
        reference: {type: string}
        digest: {type: [string, "null"], description: As in the door list. Null until it is signed.}
        seat: {type: [string, "null"]}
        section: {type: [string, "null"]}
        row: {type: [string, "null"]}
        number: {type: [string, "null"]}
        slot: {type: [string, "null"]}
        slotStartsAt: {$ref: "#/components/schemas/TimeOrNull"}
        lastEntryAt: {$ref: "#/components/schemas/TimeOrNull"}
        tier: {type: [string, "null"]}
        tierName: {anyOf: [$ref: "#/components/schemas/Words", type: "null"]}
        usedAt: {$ref: "#/components/schemas/TimeOrNull"}
        gate: {type: [string, "null"], description: Where it was first used.}
        voidedAs:
          description: As in an order, or `replaced` if the buyer has a newer code.
          enum: [refunded, reversed, cancelled, replaced, null]

    FoundTickets:
      type: object
      additionalProperties: false
      required: [tickets, name, emailHint]
      properties:
        tickets:
          description: Each with what a scan would be told now, or a single `wrongEvent`.
          type: array
          items: {$ref: "#/components/schemas/Checkin"}
        name: {type: [string, "null"], description: Whom the box office issued them to. Null for a door's key.}
        emailHint:
          description: Such as `a…@example.com`, to check against what the fan says. Null for a door's key.
          type: [string, "null"]

    DoorList:
      type: object
      additionalProperties: false
      required: [tickets, cursor, more, restart, serverTime, event, keys]
      properties:
        tickets:
          type: array
          items:
            type: array
            minItems: 11
            items: false
            prefixItems:
              - title: digest
                description: The first 32 hex digits of the SHA-256 of the code, in capitals.
                type: string
              - {title: voidedAs, enum: [refunded, reversed, cancelled, replaced, null]}
              - {title: usedAt, type: [integer, "null"], description: Seconds since 1970.}
              - {title: gate, type: [string, "null"]}
              - {title: tier, type: [string, "null"]}
              - {title: section, type: [string, "null"]}
              - {title: row, type: [string, "null"]}
              - {title: number, type: [string, "null"]}
              - {title: seat, type: [string, "null"]}
              - {title: slotStartsAt, type: [integer, "null"], description: Seconds since 1970.}
              - {title: lastEntryAt, type: [integer, "null"], description: Seconds since 1970.}
        cursor: {type: string, description: Opaque. Store it together with this page's rows.}
        more: {type: boolean, description: Whether another page is ready now.}
        restart:
          description: |
            This is the first page of a whole list: there was no cursor, or the database has been
            restarted or restored since. Once `more` is false, drop the rows from before this page.
          type: boolean
        serverTime: {$ref: "#/components/schemas/Time"}
        event:
          type: object
          additionalProperties: false
          required: [id, name, timeZone, startsAt, entryGraceMinutes, tierNames, slotsFrom, countFrom]
          properties:
            id: {type: string}
            name: {$ref: "#/components/schemas/Words"}
            timeZone: {type: string}
            startsAt: {$ref: "#/components/schemas/TimeOrNull"}
            entryGraceMinutes: {type: integer}
            tierNames:
              description: By id, for the tiers that have a name.
              type: object
              additionalProperties: {$ref: "#/components/schemas/Words"}
            slotsFrom:
              $ref: "#/components/schemas/TimeOrNull"
              description: |
                A whole list leaves out the slots that start before this, which are long over. A
                code that is not listed and names such a slot is late.
            countFrom:
              $ref: "#/components/schemas/TimeOrNull"
              description: |
                Those who are in are the rows with a `usedAt` from this time on, which for timed
                entry is the start of today. If it is null, all count.
        keys: {$ref: "#/components/schemas/TicketKeys/properties/keys"}

    OfflineResults:
      type: object
      additionalProperties: false
      required: [results]
      properties:
        results:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [scanId, result]
            properties:
              scanId: {type: string}
              result: {$ref: "#/components/schemas/ScanResult"}

    Scan:
      description: Someone was let in.
      type: object
      additionalProperties: false
      required: [scanId, ticketId, at, receivedAt, gate, staff, way, result, undoneAt]
      properties:
        scanId: {type: string}
        ticketId: {type: [string, "null"], description: Null if it was no ticket of this event.}
        at: {$ref: "#/components/schemas/Time"}
        receivedAt: {$ref: "#/components/schemas/Time"}
        gate: {type: [string, "null"]}
        staff: {type: [string, "null"], description: The name that goes with the key.}
        way:
          description: "`flagged` is offline, with a code that was newer than the device's list."
          enum: [online, reference, override, offline, flagged]
        result:
          $ref: "#/components/schemas/ScanResult"
          description: What the rules said when it arrived. Any but `admitted` is a conflict.
        undoneAt: {$ref: "#/components/schemas/TimeOrNull"}

    Entry:
      type: object
      additionalProperties: false
      required: [date, admitted, offline, flagged, tickets, gates, slots, conflictCount, conflicts,
                 flaggedScans]
      properties:
        date: {type: [string, "null"], format: date}
        admitted: {type: integer, description: "People let in: the scans that are not undone."}
        offline: {type: integer, description: Of those.}
        flagged: {type: integer, description: Of those offline.}
        tickets: {type: integer, description: "Valid tickets, less those for other days' slots."}
        gates:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [gate, admitted, lastAt]
            properties:
              gate: {type: [string, "null"]}
              admitted: {type: integer}
              lastAt: {$ref: "#/components/schemas/Time"}
        slots:
          description: The day's.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [slot, startsAt, tickets, admitted]
            properties:
              slot: {$ref: "#/components/schemas/SlotId"}
              startsAt: {$ref: "#/components/schemas/Time"}
              tickets: {type: integer}
              admitted: {type: integer}
        conflictCount: {type: integer}
        conflicts:
          description: The latest 500, with those that a supervisor allowed.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [scan, orderId, ticket, otherScans, voidedAt, placeResold]
            properties:
              scan: {$ref: "#/components/schemas/Scan"}
              orderId: {type: [string, "null"]}
              ticket: {anyOf: [$ref: "#/components/schemas/DoorTicket", type: "null"]}
              otherScans:
                description: The ticket's first ten others.
                type: array
                items: {$ref: "#/components/schemas/Scan"}
              voidedAt: {$ref: "#/components/schemas/TimeOrNull"}
              placeResold: {type: boolean, description: Another order now has its place.}
        flaggedScans:
          description: The latest 500 that were admitted on their signature alone, good or not.
          type: array
          items: {$ref: "#/components/schemas/Entry/properties/conflicts/items"}

    TicketKeys:
      type: object
      additionalProperties: false
      required: [keys]
      properties:
        keys:
          type: array
          items:
            type: object
            additionalProperties: false
            required: [kty, crv, use, kid, x]
            properties:
              kty: {const: OKP}
              crv: {const: Ed25519}
              use: {const: sig}
              kid: {type: string, pattern: "^[0-9a-f]+$", description: A code's key id in hex.}
              x: {type: string, contentEncoding: base64url}

    PaymentNotice:
      description: Other fields are allowed, and ignored.
      type: object
      required: [orderId, paymentId, amount, currency]
      properties:
        orderId: {type: string, description: "Must equal the path's, which is not signed."}
        paymentId:
          description: The idempotency key. The prefix `rehearsal-` is for rehearsals, which need it.
          type: string
          maxLength: 255
        amount: {$ref: "#/components/schemas/Money"}
        currency: {type: string, pattern: "^[A-Za-z]{3}$"}
        status:
          description: |
            A failure releases a pending order. `reversed` says that `amount` of this payment was
            taken back, and `restored` that such a reversal was undone.
          enum: [succeeded, failed, reversed, restored]
          default: succeeded
        reversalId:
          description: |
            With `reversed` and `restored`, tells a payment's reversals apart. By default it is
            `amount-` and the amount, so two of one amount count as one.
          type: string
          maxLength: 255

    PaymentOutcome:
      type: object
      additionalProperties: false
      required: [outcome]
      properties:
        outcome:
          description: |
            A success is `applied`, or else `refundDue` and announced on Kafka's `refund-requested`.
            A failure has `released` the order, or else is `ignored`. The other two statuses are
            their own outcomes. A success that was wholly taken back before it came is `reversed`.
          enum: [applied, refundDue, released, ignored, reversed, restored]
        reason:
          description: |
            Why a refund is due or a failure is ignored. Six are for a payment after the hold has
            lapsed: `too_late`, `places_taken`, `not_on_sale`, `limit_exceeded`, `code_spent` and
            `code_ended`.
          enum: [unknown_order, already_paid, order_cancelled, event_cancelled,
                 wrong_amount, wrong_currency,
                 too_late, places_taken, not_on_sale, limit_exceeded, order_expired,
                 order_changed,
                 invoice, payment_succeeded, payment_reversed, code_spent, code_ended]
      if: {properties: {outcome: {enum: [refundDue, ignored]}}}
      then: {required: [reason]}

    TransferSettings:
      type: object
      additionalProperties: false
      properties:
        enabled:
          description: Fans may give tickets away. Left out, it is true for a new event, and else kept.
          type: boolean
        until: {$ref: "#/components/schemas/TimeOrNull", description: When transfers end.}

    WaitlistSettings:
      description: What is left out stays as it is.
      type: object
      additionalProperties: false
      properties:
        enabled: {type: boolean, default: false, description: A waiting list takes over at the first sell-out.}
        offerSeconds: {$ref: "#/components/schemas/Seconds", default: 43200, description: How long an offer lasts.}
        returns: {type: boolean, default: false, description: Fans may hand tickets back for the list to buy.}

    ExchangeSettings:
      type: object
      additionalProperties: false
      properties:
        enabled:
          description: A visit may move to another slot. Left out, it is true for a new event, and else kept.
          type: boolean
        untilHoursBefore: {type: integer, minimum: 0, maximum: 8760, default: 24}
        refunds: {type: boolean, default: false, description: Fans may cancel for themselves until then.}

    TicketNames:
      type: object
      additionalProperties: false
      required: [names]
      properties:
        names:
          description: |
            In the order of `items`. A null, or the list's end, leaves a name as it is. Each has a
            letter and no control character, and up to 200 bytes.
          type: array
          minItems: 1
          maxItems: 1000
          items: {type: [string, "null"]}

    NameSettings:
      type: object
      additionalProperties: false
      properties:
        required: {type: boolean, default: false, description: Each ticket carries a name.}
        until:
          $ref: "#/components/schemas/TimeOrNull"
          description: |
            Until when a holder may change a name. By default, while transfers are open, and at the
            latest until the show or the slot starts.

    Settings:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/EventId", description: "If given, must equal the path's."}
        name: {type: string, minLength: 1, maxLength: 400}
        currency: {$ref: "#/components/schemas/Currency"}
        timeZone: {type: string, default: UTC, description: "An IANA name, also an older one."}
        published:
          description: False keeps it a draft. A PUT that leaves this out publishes a draft.
          type: boolean
          default: true
        venue: {$ref: "#/components/schemas/Venue"}
        seller: {$ref: "#/components/schemas/Seller"}
        description:
          description: Plain text of up to 4,000 bytes a language. A blank line starts a paragraph.
          oneOf: [$ref: "#/components/schemas/Words", type: "null"]
        terms:
          description: The terms of sale, likewise, of up to 20,000 bytes a language.
          oneOf: [$ref: "#/components/schemas/Words", type: "null"]
        doorsAt: {$ref: "#/components/schemas/TimeOrNull", description: Not after `startsAt`.}
        startsAt: {$ref: "#/components/schemas/TimeOrNull", description: When the show begins.}
        endsAt: {$ref: "#/components/schemas/TimeOrNull", description: When the show is over.}
        saleOpensAt:
          $ref: "#/components/schemas/Time"
          description: By default now. A lottery must give it, and a new one's must be in the future.
        saleClosesAt:
          $ref: "#/components/schemas/TimeOrNull"
          description: |
            By default `endsAt`, or else six hours after `startsAt`, or else never. For timed entry
            the default is when its last slot's sale ends. It cannot be before `saleOpensAt`, except
            that a change to the present time stops any sale, also one that has yet to open.
        maxPerCustomer:
          description: The most places that one customer may hold and own, less slots that are over.
          type: integer
          minimum: 1
          default: 4
        holdSeconds: {$ref: "#/components/schemas/Seconds", default: 300}
        entryGraceMinutes:
          description: How long before a slot's start, and after its last entry, the door admits.
          type: integer
          minimum: 0
          maximum: 1440
          default: 10
        transfers: {$ref: "#/components/schemas/TransferSettings"}
        exchanges: {$ref: "#/components/schemas/ExchangeSettings"}
        waitlist: {$ref: "#/components/schemas/WaitlistSettings"}
        names: {$ref: "#/components/schemas/NameSettings"}
        resaleNotice:
          description: |
            The seller's ban on resale, on one line of up to 400 bytes a language. It is shown before
            payment and printed with each ticket.
          oneOf: [$ref: "#/components/schemas/Words", type: "null"]
        codesAt:
          $ref: "#/components/schemas/TimeOrNull"
          description: |
            No ticket's code is shown or mailed to a fan before this. It cannot be after `doorsAt`,
            or after `startsAt`.
        codesHoursBefore:
          description: Instead of `codesAt`, this long before the order's slot or else `startsAt`.
          type: [integer, "null"]
          minimum: 1
          maximum: 8760
        guests: {type: boolean, default: false, description: Sells to those with no account too.}
        tiers:
          description: The first is the default. A patch replaces the whole list.
          type: array
          maxItems: 32
          items: {$ref: "#/components/schemas/Tier"}
        fees: {$ref: "#/components/schemas/Fees"}
        tax: {$ref: "#/components/schemas/Tax"}
        queue: {$ref: "#/components/schemas/QueueSettings"}
        warnings: {type: array, items: {type: string}, readOnly: true, description: Of this change.}
        warningCodes:
          description: The same warnings, for programs.
          type: array
          readOnly: true
          items: {enum: [is_cancelled, is_over, new_currency, nobody_told, opens_with_tour, lower_limit, nights_left]}

    BallotSummary:
      type: [object, "null"]
      required: [state, opensAt, closesAt]
      properties:
        state:
          description: |
            - `scheduled`, `open`: before and during the window.
            - `fixing`: it has closed, and its list is being written.
            - `fixed`: the list is published, and the round is to come.
            - `waiting`: the round is due, but the relays have not given it.
            - `drawing`, `drawn`: offers are being made, or have been.
            - `refused`: the list was not fixed before the round, so the ballot needs a new close.
            - `cancelled`: its event, or every night of its tour, was cancelled before the draw.
          enum: [scheduled, open, fixing, fixed, waiting, drawing, drawn, refused, cancelled]
        opensAt: {$ref: "#/components/schemas/Time"}
        closesAt: {$ref: "#/components/schemas/Time"}

    Ballot:
      type: object
      additionalProperties: false
      required: [state, opensAt, closesAt, maxQuantity, choiceKind, choices, beacon, list, earlier]
      properties:
        state: {$ref: "#/components/schemas/BallotSummary/properties/state"}
        opensAt: {$ref: "#/components/schemas/Time"}
        closesAt: {$ref: "#/components/schemas/Time"}
        maxQuantity: {type: integer}
        choiceKind: {enum: [night, section]}
        choices: {type: array, items: {type: string}, description: "The nights' ids, or the sections."}
        beacon:
          type: object
          additionalProperties: false
          required: [chain, round, at, url, value, typed]
          properties:
            chain: {type: string, description: The hash of drand's chain quicknet.}
            round: {type: integer, description: The first that is at least an hour after the close.}
            at: {$ref: "#/components/schemas/Time"}
            url: {type: string, description: Where anyone can compare the value.}
            value: {type: [string, "null"], description: "The round's `randomness`, in hex."}
            typed: {type: boolean, description: Whether the operator typed the value in.}
        list:
          description: Null until it is fixed.
          type: [object, "null"]
          additionalProperties: false
          required: [entries, sha256, fixedAt, path]
          properties:
            entries: {$ref: "#/components/schemas/Count"}
            sha256: {type: string, pattern: "^[0-9a-f]{64}$"}
            fixedAt: {$ref: "#/components/schemas/Time"}
            path: {type: string, description: "Its path and query, on this origin."}
        earlier:
          description: The closes that it has had since it opened, the oldest first.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [closesAt, round, refused, changedAt]
            properties:
              closesAt: {$ref: "#/components/schemas/Time"}
              round: {type: integer}
              refused: {type: boolean, description: Whether its list was refused as late.}
              changedAt: {$ref: "#/components/schemas/Time"}
        progress:
          description: How far the draw has come. Null until the beacon's value is stored.
          type: [object, "null"]
          required: [ranked, listed, offers, places, drawnAt]
          properties:
            ranked: {type: boolean, description: Every entry has its rank.}
            listed: {type: integer, description: "The entries that have an offer, or a place on the waiting list."}
            offers: {type: integer, description: The offers that the draw has made.}
            places: {type: integer, description: The places in those offers.}
            drawnAt: {$ref: "#/components/schemas/TimeOrNull"}
        beaconFault: {type: [string, "null"], description: Only for staff. Why the ballot is `waiting`.}
        counts:
          description: Only for staff. `tickets` are those that the confirmed entries ask for.
          type: object
          additionalProperties: false
          required: [confirmed, unconfirmed, tickets]
          properties:
            confirmed: {$ref: "#/components/schemas/Count"}
            unconfirmed: {$ref: "#/components/schemas/Count"}
            tickets: {$ref: "#/components/schemas/Count"}

    BallotEntry:
      type: object
      additionalProperties: false
      required: [id, state, quantity, choices, email, line, rank]
      properties:
        id: {type: string, format: uuid}
        state:
          description: |
            `leftOut` means that the address was not confirmed by the close. The states after it say
            what the draw has made of the entry.
          enum: [unconfirmed, entered, leftOut, drawing, offered, bought, lapsed, declined, waiting, left, ended]
        quantity: {type: integer}
        choices: {type: array, items: {type: string}}
        email: {type: string}
        line: {type: [string, "null"], description: "As the list has it, or will. Null unless confirmed."}
        rank: {type: [integer, "null"], description: "Its place in the drawn order, from 1."}
        position: {type: [integer, "null"], description: Its place on the waiting list.}
        offer: {oneOf: [$ref: "#/components/schemas/Order", type: "null"]}

    Tour:
      description: What anyone may know of a tour. `TourSettings` explains the fields.
      type: object
      additionalProperties: false
      required: [id, name, saleOpensAt, saleClosesAt, maxPerCustomer, guests, queue, priceRange,
                 currency, timeZone, events]
      properties:
        id: {$ref: "#/components/schemas/EventId"}
        name: {type: string}
        state: {enum: [published, deleting], description: Only in the operator's list.}
        saleOpensAt: {$ref: "#/components/schemas/Time"}
        saleClosesAt: {$ref: "#/components/schemas/TimeOrNull"}
        maxPerCustomer: {type: integer, minimum: 1}
        guests: {type: boolean}
        ballot: {$ref: "#/components/schemas/BallotSummary"}
        queue: {$ref: "#/components/schemas/Event/properties/queue"}
        priceRange: {$ref: "#/components/schemas/Event/properties/priceRange"}
        currency: {type: [string, "null"], description: Null only while it is being deleted.}
        timeZone: {type: [string, "null"], description: That of its first night.}
        events:
          description: Its published nights, in the operator's order.
          type: array
          items: {$ref: "#/components/schemas/Event"}

    TourSettings:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Settings/properties/id"}
        name: {$ref: "#/components/schemas/Settings/properties/name"}
        events:
          description: |
            Its nights: events of one currency, which are in no other tour. One can come or go only
            while it has no orders and nobody has joined its own line. A patch replaces the whole list.
          type: array
          minItems: 1
          maxItems: 100
          uniqueItems: true
          items: {$ref: "#/components/schemas/EventId"}
        maxPerCustomer:
          description: The most places that one customer may hold and own, over all its nights.
          type: integer
          minimum: 1
          default: 4
        saleOpensAt: {$ref: "#/components/schemas/Settings/properties/saleOpensAt"}
        saleClosesAt:
          $ref: "#/components/schemas/TimeOrNull"
          description: By default, when the last of its published nights closes.
        guests: {$ref: "#/components/schemas/Settings/properties/guests"}
        queue: {$ref: "#/components/schemas/QueueSettings"}
        warnings: {$ref: "#/components/schemas/Settings/properties/warnings"}
        warningCodes: {$ref: "#/components/schemas/Settings/properties/warningCodes"}

    Site:
      description: What anyone may know of a site.
      type: object
      additionalProperties: false
      required: [id, name, saleOpensAt, saleClosesAt, guests, queue]
      properties:
        id: {$ref: "#/components/schemas/EventId"}
        name: {type: string}
        state: {enum: [published, deleting], description: Only in the operator's list.}
        origins: {type: array, items: {type: string}, description: Only in the operator's list.}
        saleOpensAt: {$ref: "#/components/schemas/Time"}
        saleClosesAt: {$ref: "#/components/schemas/TimeOrNull", description: Null until deletion.}
        guests: {const: true}
        queue: {$ref: "#/components/schemas/Event/properties/queue"}

    SiteSettings:
      type: object
      additionalProperties: false
      properties:
        id: {$ref: "#/components/schemas/Settings/properties/id"}
        name: {$ref: "#/components/schemas/Settings/properties/name"}
        origins:
          description: |
            Where the site is served, and the only places to which a visitor is sent back. Each is
            `https://` or `http://`, a host and perhaps a port. It is stored as a browser writes it.
          type: array
          minItems: 1
          maxItems: 20
          items: {type: string, maxLength: 300}
        sessionSeconds:
          description: How long a visitor stays inside after their last request.
          type: integer
          minimum: 1
          maximum: 86400
          default: 300
        exempt:
          description: |
            Paths that need no pass: a start such as `/webhooks/`, or `*` and an end such as `*.png`.
            A start covers whole segments. An end covers only GET and HEAD.
          type: array
          maxItems: 100
          items: {type: string, maxLength: 300}
        passKey:
          description: |
            The site's own HS256 key, used as its ASCII bytes. It is made at random and kept across
            changes. A request may only repeat it.
          type: string
          pattern: "^[0-9a-f]{64}$"
        renewPassKey:
          description: True makes a new `passKey`, so that no pass issued so far is good.
          type: boolean
          writeOnly: true
        saleOpensAt: {$ref: "#/components/schemas/Settings/properties/saleOpensAt"}
        saleClosesAt: {type: "null", description: A site never closes.}
        guests: {const: true}
        queue:
          $ref: "#/components/schemas/QueueSettings"
          description: |
            `maxActive` is the cap on visitors inside, and `admitPerSecond` their rate. A site has no
            `turnSeconds`, and `enabled` and `requireJwt` keep their defaults.

    SettingsPatch:
      type: object
      properties:
        expected:
          description: |
            Settings as they were read. The patch applies only if they are still so. An object need
            name only some of its members, a list must be whole, and null stands for absent.
          type: object

    Venue:
      description: In a request, a string stands for the `name`. Each text is one line.
      type: [object, string, "null"]
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, minLength: 1, maxLength: 400}
        address: {type: [string, "null"], minLength: 1, maxLength: 400}

    Seller:
      description: In a request, a string stands for the `name`. Each text is one line.
      type: [object, string, "null"]
      additionalProperties: false
      required: [name]
      properties:
        name: {type: string, minLength: 1, maxLength: 400}
        address: {type: [string, "null"], minLength: 1, maxLength: 400}
        taxNumber: {type: [string, "null"], minLength: 1, maxLength: 400}

    QueueSettings:
      type: object
      additionalProperties: false
      properties:
        enabled: {type: boolean, default: true, description: False sells with no waiting room.}
        order: {enum: [fifo, lottery], default: fifo}
        maxActive:
          description: The most turns at once. A site's default is 200.
          type: integer
          minimum: 1
          default: 5000
        admitPerSecond: {type: integer, minimum: 1, default: 500, description: A site's default is 20.}
        turnSeconds: {$ref: "#/components/schemas/Seconds", default: 600}
        claimSeconds:
          $ref: "#/components/schemas/Seconds"
          description: |
            How long a called visitor has to poll. It is raised to the longest poll interval in use
            plus 5 s, and by 30 s more while anyone reads the board.
          default: 90
        graceSeconds:
          $ref: "#/components/schemas/Seconds"
          description: How long after missing a call a visitor still gets their place back.
          default: 600
        pollsPerSecond:
          description: Poll intervals stretch, up to 60 s, to keep the crowd under this.
          type: integer
          minimum: 1
          default: 100000
        paused: {type: boolean, default: false, description: Admits nobody. Running turns go on.}
        message: {type: [string, "null"], maxLength: 500, description: Shown in every status.}
        requireJwt:
          description: Polls, streams, leaves and holds need the customer's JWT too.
          type: boolean
          default: false
        inviteOnly: {type: boolean, default: false, description: There is no general lane.}
        lanes:
          description: By priority. They open in this order, and no later than `saleOpensAt`.
          type: array
          maxItems: 7
          items:
            type: object
            additionalProperties: false
            required: [name]
            properties:
              name: {type: string, description: A JWT whose `lanes` has this enters the lane.}
              opensAt: {$ref: "#/components/schemas/TimeOrNull"}
              codes: {type: array, maxItems: 10000, writeOnly: true, items: {type: string}}
              codeHashes:
                description: |
                  The stored codes. Send them back unchanged to keep them. A patched lane that
                  names neither these nor `codes` keeps its codes.
                type: array
                items: {type: string}

    Trend:
      description: Each `at` is in milliseconds since 1970.
      type: object
      additionalProperties: false
      required: [line, sales]
      properties:
        line:
          description: |
            Up to 150 samples, taken every 2 s while anyone is in the line. Each holds until the
            next. Null while Redis is out of reach.
          type: [array, "null"]
          items:
            type: object
            required: [at, waiting, active, admitted]
            additionalProperties: {$ref: "#/components/schemas/Count"}
        sales:
          description: Each second in which tickets were sold. Those refunded since are left out.
          type: array
          items:
            type: object
            required: [at, tickets]
            additionalProperties: {$ref: "#/components/schemas/Count"}

    Stats:
      type: object
      additionalProperties: false
      required: [queue, admitted, places, orders, revenue, currency, outboxBacklog, mailBacklog,
                 refundsDue, parked]
      properties:
        queue:
          description: Both are null while Redis is out of reach.
          type: object
          additionalProperties: false
          required: [waiting, active]
          properties:
            waiting: {type: [integer, "null"], minimum: 0}
            active: {type: [integer, "null"], minimum: 0, description: "Called, or in a turn."}
        admitted:
          description: |
            How many have been called to a turn so far. Null while Redis is out of reach, and it
            starts again from 0 if Redis loses the line.
          type: [integer, "null"]
          minimum: 0
        admitterIsUp:
          description: Whether an admitter leads. Null while Redis is out of reach.
          type: [boolean, "null"]
        places:
          type: object
          required: [available, held, sold, blocked]
          maxProperties: 4
          additionalProperties: {$ref: "#/components/schemas/Count"}
        orders:
          type: object
          required: [pending, paid, expired, cancelled, refunded]
          maxProperties: 5
          additionalProperties: {$ref: "#/components/schemas/Count"}
        revenue: {$ref: "#/components/schemas/Money", description: The valid tickets' total.}
        reversed: {$ref: "#/components/schemas/Money", description: Taken back and not restored.}
        net:
          description: |
            What was paid for tickets, less their refunds (paid or due) and `reversed`. The
            provider's fees are not taken off.
          type: integer
        reversalsFlagged: {$ref: "#/components/schemas/Count", description: Of this event.}
        currency: {$ref: "#/components/schemas/Currency"}
        outboxBacklog:
          $ref: "#/components/schemas/Count"
          description: Messages of all events that Kafka has not acknowledged yet.
        unfinishedOrders:
          $ref: "#/components/schemas/Count"
          description: Orders of all events that wait for their codes, or for a mail to be owed.
        mailBacklog: {$ref: "#/components/schemas/Count", description: Mails due of all events.}
        backlogSeconds:
          $ref: "#/components/schemas/Count"
          description: How long the oldest of those three has waited for its first attempt.
        refundsDue: {$ref: "#/components/schemas/Count", description: Of this event.}
        parked: {$ref: "#/components/schemas/Count", description: Of all events.}
        events:
          description: Only for a tour, whose other figures are the sums over these nights.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [id, name, places, orders, revenue]
            properties:
              id: {$ref: "#/components/schemas/EventId"}
              name: {type: string}
              places: {$ref: "#/components/schemas/Stats/properties/places"}
              orders: {$ref: "#/components/schemas/Stats/properties/orders"}
              revenue: {$ref: "#/components/schemas/Money"}

    Action:
      description: |
        One change by staff. `before` and `after` have only what differs, under the API's names. A
        secret is `"(hidden)"`, and a list of over 50 items is `{count, first, last}`.
      type: object
      additionalProperties: false
      required: [id, at, staff, action, reason, line, timeZone, currency, orderId, orderReference,
                 about, before, after, erased]
      properties:
        id: {type: string}
        at: {$ref: "#/components/schemas/Time"}
        staff:
          description: The member, as they were then.
          type: object
          additionalProperties: false
          required: [id, name, role]
          properties: {id: {type: string}, name: {type: string}, role: {type: string}}
        action: {type: string, pattern: '^[a-z]+\.[a-zA-Z]+$', examples: [order.refund]}
        reason: {type: [string, "null"], description: The request's `X-Reason`.}
        line:
          description: The event, tour or site. Its `name` is null once it has been deleted.
          type: [object, "null"]
          additionalProperties: false
          required: [kind, id, name]
          properties:
            kind: {enum: [event, tour, site]}
            id: {$ref: "#/components/schemas/EventId"}
            name: {type: [string, "null"]}
        timeZone: {type: string, description: "The line's, or else UTC."}
        currency: {type: [string, "null"], description: "Of the amounts, unless they name their own."}
        orderId: {type: [string, "null"]}
        orderReference: {type: [string, "null"]}
        about: {type: [object, "null"], description: "Which seats, slots or tickets were meant."}
        before: {type: [object, "null"]}
        after: {type: [object, "null"]}
        erased: {type: boolean, description: Whether an erasure has taken something out.}

    Takings:
      description: |
        The sums of some sold tickets, void ones too. `gross` is `faceValue - discounts + fees +
        taxAdded`, and `net` is `gross - refunded - reversed`.
      type: object
      required: [tickets, complimentary, voided, faceValue, discounts, fees, tax, taxAdded, gross,
                 refunded, reversed, net, feesKept, taxRefunded, taxReversed, netTax]
      properties:
        tickets: {$ref: "#/components/schemas/Count"}
        complimentary: {$ref: "#/components/schemas/Count", description: Of `tickets`.}
        voided: {$ref: "#/components/schemas/Count", description: Of `tickets`.}
        faceValue: {$ref: "#/components/schemas/Money"}
        discounts: {$ref: "#/components/schemas/Money"}
        fees: {$ref: "#/components/schemas/Money"}
        tax: {$ref: "#/components/schemas/Money", description: Whether included or added.}
        taxAdded: {$ref: "#/components/schemas/Money", description: Of `tax`.}
        gross: {$ref: "#/components/schemas/Money", description: All that was paid.}
        refunded: {$ref: "#/components/schemas/Money", description: Paid out or due.}
        reversed: {$ref: "#/components/schemas/Money", description: Taken back and not restored.}
        net: {type: integer, description: The provider's charges are not taken off.}
        feesKept: {$ref: "#/components/schemas/Money", description: What `keepFee` left out of refunds.}
        taxRefunded: {$ref: "#/components/schemas/Money", description: The tax in `refunded`.}
        taxReversed: {$ref: "#/components/schemas/Money", description: The tax in `reversed`.}
        netTax: {$ref: "#/components/schemas/Money", description: "`tax` less those two."}

    Settlement:
      $ref: "#/components/schemas/Takings"
      unevaluatedProperties: false
      required: [eventId, currency, asOf, refundsDue, byTier, bySection, byProvider, byRate, unapplied,
                 settled, open]
      properties:
        settled: {type: boolean, description: True if nothing is `open`.}
        open:
          description: What can still change the books, or waits for staff.
          type: object
          additionalProperties: false
          required: [sale, holds, invoices, invoiced, refunds, reversals]
          properties:
            sale: {type: boolean, description: True until the sale has closed.}
            holds: {$ref: "#/components/schemas/Count"}
            invoices: {$ref: "#/components/schemas/Count", description: Unpaid ones.}
            invoiced: {$ref: "#/components/schemas/Money", description: Their total.}
            refunds: {$ref: "#/components/schemas/Count", description: Not paid out yet.}
            reversals: {$ref: "#/components/schemas/Count", description: Flagged ones.}
        eventId: {$ref: "#/components/schemas/EventId"}
        currency: {$ref: "#/components/schemas/Currency"}
        asOf: {$ref: "#/components/schemas/Time"}
        refundsDue: {$ref: "#/components/schemas/Money", description: "Of `refunded`, not paid out yet."}
        byTier:
          type: array
          items:
            $ref: "#/components/schemas/Takings"
            required: [tier]
            properties: {tier: {type: [string, "null"]}}
        bySection:
          type: array
          items:
            $ref: "#/components/schemas/Takings"
            required: [section]
            properties: {section: {type: [string, "null"], description: Null for timed entry.}}
        byProvider:
          description: By way of paying.
          type: array
          items:
            $ref: "#/components/schemas/Takings"
            required: [provider]
            properties: {provider: {$ref: "#/components/schemas/Provider"}}
        byRate:
          type: array
          items:
            $ref: "#/components/schemas/Takings"
            required: [rate]
            properties: {rate: {type: [object, "null"], description: The orders' `tax`.}}
        unapplied:
          description: Payments that bought nothing, by currency. They are in no other figure.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [currency, payments, received, refunded, refundsDue, reversed, net]
            properties:
              currency: {type: string}
              payments: {$ref: "#/components/schemas/Count"}
              received: {$ref: "#/components/schemas/Money"}
              refunded: {$ref: "#/components/schemas/Money"}
              refundsDue: {$ref: "#/components/schemas/Money"}
              reversed: {$ref: "#/components/schemas/Money"}
              net: {type: integer, description: Below 0 if money went back twice.}

    Audit:
      type: object
      additionalProperties: false
      required: [ok, problems, warnings, payments]
      properties:
        ok: {type: boolean, description: True if there are no problems.}
        problems:
          type: array
          maxItems: 1000
          items:
            type: object
            additionalProperties: false
            required: [code, detail]
            properties:
              code:
                enum: [draw_stuck, change_stuck, cancelled_but_valid, ballot_refused, ballot_list_wrong,
                       place_sold_twice, place_and_ticket_disagree, ticket_for_another_place,
                       pool_oversold, pool_miscounted, code_overused, return_wrong,
                       hold_lost,
                       offer_wrong,
                     line_ticketed_twice, holder_wrong, order_not_whole, order_and_payment_disagree, refund_wrong,
                       limit_passed, order_unfinished, reversal_not_applied, payment_id_reused,
                       price_wrong, books_unbalanced]
              detail: {type: string}
        warnings:
          description: What needs a look, or could break a promise. It does not count against `ok`.
          type: array
          items:
            type: object
            additionalProperties: false
            required: [code, detail]
            properties:
              code: {enum: [reversal_flagged, no_synchronous_standby]}
              detail: {type: string}
        payments:
          description: Each payment counts once. A refund is `refundDue` until it is paid out.
          type: object
          required: [applied, refundDue, refunded]
          maxProperties: 3
          additionalProperties: {$ref: "#/components/schemas/Count"}
