# Varnish in front of onsale-edge, by the rules of docs/operating/cdn.md. It adds the fan's address
# to X-Forwarded-For, collapses requests, handles gzip and ignores a client's no-cache by itself.
vcl 4.1;

backend edge {
    .host = "127.0.0.1";
    .port = "8080";
}

sub vcl_recv {
    if (req.method != "GET" && req.method != "HEAD") {
        return (pass);
    }
    if (req.url ~ "^/((events|tours|sites)/[^/?]+/(board|draw|ballot)|(tours|sites)/[^/?]+)(\?|$)" ||
        req.url ~ "^/(ticket-keys|index\.html|brand\.json|offline-worker\.js)?(\?|$)" ||
        req.url ~ "^/(assets|brand)/") {
        # These take no query, so a tracking parameter must not make a new copy.
        set req.url = regsub(req.url, "\?.*", "");
    } elsif (req.url !~ "^/(events|tours)/[^/?]+/ballot/entries\.txt(\?|$)" && req.url !~
        "^/events(/[^/?]+(/(availability(/seats)?|seats|map|picture|slots|calendar|prices))?)?(\?|$)") {
        return (pass);
    }
    unset req.http.Cookie;
    unset req.http.Authorization;
    return (hash);
}

# There is one shop behind this cache, whatever name it was reached by.
sub vcl_hash {
    hash_data(req.url);
    return (lookup);
}

sub vcl_backend_response {
    if (bereq.uncacheable) {
        return (deliver);
    }
    if (bereq.is_bgfetch && beresp.status >= 500) {
        return (abandon); # the stale copy serves until its grace ends
    }
    set beresp.grace = 0s;
    if (beresp.status != 200 || beresp.http.Cache-Control !~ "^public") {
        # This keeps no reply. For a second, requests go to the edge without waiting for each other.
        set beresp.uncacheable = true;
        set beresp.ttl = 1s;
    } elsif (bereq.url ~ "/board$") {
        set beresp.grace = 5s;
    }
    return (deliver);
}

# The same document as the edge's, from which the pages learn to try again.
sub vcl_backend_error {
    if (bereq.is_bgfetch) {
        return (abandon);
    }
    set beresp.ttl = 0s;
    set beresp.grace = 0s;
    set beresp.http.Content-Type = "application/problem+json";
    set beresp.http.Cache-Control = "no-store";
    set beresp.http.Retry-After = "1";
    set beresp.http.X-Request-Id = bereq.xid;
    set beresp.http.Access-Control-Allow-Origin = "*";
    set beresp.http.Access-Control-Expose-Headers = "Retry-After, X-Request-Id";
    set beresp.body = """{"type":"about:blank","title":"Service Unavailable","status":503,
        "code":"unavailable","detail":"The edge did not answer; try again shortly."}""";
    return (deliver);
}
