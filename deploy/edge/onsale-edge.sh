#!/bin/bash
# onsale-edge: nginx in the foreground. Production, the local stack and the tests all run this.
#
# It fills in the templates and copies the pages into a folder of its own under $TMPDIR, and then
# stays as nginx's parent, because nginx takes SIGTERM as an order to drop what is in flight.
#
# Under root, nginx's workers are `nobody`, who may be unable to enter the folders above that one.
# So nginx starts inside its folder, and every path that it knows is relative.
#
# Debian's nginx would look an upstream's name up only at its start. So it is given addresses, and
# this script looks the names up again every few seconds, and reloads nginx when they have moved.
#
# The certificate and its key are watched in the same way. nginx reads only copies that have passed
# the checks, so a broken renewal can neither stop the edge nor block a reload for new addresses.
set -euo pipefail

# make fills in the version, and for the copy in build/ the two folders.
version=unknown
here=$(dirname "$(readlink -f "$0")")
templates=$here/../share/onsale/edge
pages=$here/../share/onsale/pages
if [[ $here == */deploy/edge ]]; then # run in place, as the local stack does
    templates=$here/templates
    pages=$here/../../services/storefront
fi

readonly MOST_WORKERS=4 MOST_CONNECTIONS=65536 LOOK_UP_SECONDS=2
readonly HOST='([A-Za-z0-9_][A-Za-z0-9_.-]*|\[[0-9A-Fa-f:.]+\])' PORT='([1-9][0-9]{0,4})'
readonly OCTET='(25[0-5]|(2[0-4]|1[0-9]|[1-9])?[0-9])'
readonly IPV4_NETWORK="($OCTET\.){3}$OCTET(/(3[0-2]|[12]?[0-9]))?"
readonly IPV6_NETWORK='([0-9A-Fa-f]{0,4}:){2,8}[0-9A-Fa-f.]*(/(12[0-8]|(1[01]|[1-9])?[0-9]))?'
readonly SETTINGS=(ONSALE_LISTEN ONSALE_QUEUE_URL ONSALE_BOOKING_URL ONSALE_DRAIN_MS
    ONSALE_EDGE_ADMIN ONSALE_EDGE_BRAND_DIR ONSALE_EDGE_PROBE_LISTEN ONSALE_TRUSTED_PROXIES
    ONSALE_EDGE_TLS_CERTIFICATE ONSALE_EDGE_TLS_KEY ONSALE_EDGE_REDIRECT_LISTEN ONSALE_EDGE_ACME_DIR
    ONSALE_PUBLIC_URL)
PATH=$PATH:/usr/sbin

declare -A values # for each @{name} of the templates
declare -A upstreams # for each list of servers among those, its host:port pairs as they were set
is_sound=true

print_help() {
    cat <<HELP
Usage: onsale-edge [--help | --version]

Serves the pages, routes the API to queue-service and booking-service, and caches public replies.

Settings, from the environment:
  ONSALE_LISTEN
      the host:port to serve HTTP on (default 127.0.0.1:8080)
  ONSALE_QUEUE_URL
      queue-service, as http://host:port; several with commas between them (required)
  ONSALE_BOOKING_URL
      booking-service, as http://host:port; several with commas between them (required)
  ONSALE_TRUSTED_PROXIES
      the networks of the proxies before the edge; anyone else's X-Forwarded-For is overwritten
  ONSALE_EDGE_TLS_CERTIFICATE
      a PEM file with the certificate and then its chain; with it, ONSALE_LISTEN serves TLS and HTTP/2
  ONSALE_EDGE_TLS_KEY
      a PEM file with that certificate's private key, without a passphrase
  ONSALE_EDGE_REDIRECT_LISTEN
      a host:port for plain HTTP, which redirects to HTTPS
  ONSALE_EDGE_ACME_DIR
      certbot's webroot, whose challenges are served on ONSALE_EDGE_REDIRECT_LISTEN
  ONSALE_PUBLIC_URL
      where that redirect leads, if it is https; otherwise to the port of ONSALE_LISTEN
  ONSALE_EDGE_ADMIN
      yes to route /admin and the console too (default no)
  ONSALE_EDGE_PROBE_LISTEN
      a second host:port, which alone answers /healthz and /readyz
  ONSALE_EDGE_BRAND_DIR
      a folder with your brand.json, and the files to serve under /brand/
  ONSALE_DRAIN_MS
      how long to keep taking requests after SIGTERM, while proxies learn of it (default 250)
HELP
}

log() {
    local message=${2//\\/\\\\}
    message=${message//\"/\\\"}
    printf '{"time":"%s","level":"%s","service":"edge","message":"%s"}\n' \
        "$(date -u +%FT%T.%3NZ)" "$1" "${message//[[:cntrl:]]/ }" >&2
}

refuse() {
    log fatal "$1"
    is_sound=false
}

is_address() {
    [[ $1 =~ ^$HOST:$PORT$ ]] && ((BASH_REMATCH[2] < 65536))
}

# read_address VALUE_NAME SETTING [DEFAULT]
read_address() {
    values[$1]=${!2:-${3:-}}
    [[ -z ${values[$1]} ]] || is_address "${values[$1]}" ||
        refuse "$2 must be host:port, such as 127.0.0.1:8080"
}

# read_servers VALUE_NAME SETTING
read_servers() {
    local urls url address
    IFS=', ' read -ra urls <<<"${!2:-}"
    ((${#urls[@]} > 0)) || refuse "$2 is required: where the service is, as http://host:port"
    for url in "${urls[@]}"; do
        address=${url#http://}
        address=${address%/}
        [[ ! $address =~ ^$HOST$ ]] || address+=:80
        if [[ $url != http://* ]] || ! is_address "$address"; then
            refuse "$2 must be http://host:port with no path, or several with commas between them"
            return
        fi
        upstreams[$1]+="$address "
    done
}

# Prints the IP addresses and ports for which the host:port pairs now stand, in a steady order.
addresses_of() {
    local pairs pair
    read -ra pairs <<<"$1"
    for pair in "${pairs[@]}"; do
        if [[ $pair =~ ^(\[|[0-9.]+:) ]]; then
            echo "$pair"
        else
            getent ahosts "${pair%:*}" | awk -v port="${pair##*:}" \
                '$2 == "STREAM" { print ($1 ~ /:/ ? "[" $1 "]" : $1) ":" port }' || true
        fi
    done | sort -u | paste -sd ' '
}

# A service with no address keeps those that it had, since it may be only the name server that is down.
look_up_servers() {
    local name addresses servers
    for name in "${!upstreams[@]}"; do
        read -ra addresses <<<"$(addresses_of "${upstreams[$name]}")"
        # One address may stand for many replicas, and nginx tries a request once for each server.
        ((${#addresses[@]} != 1)) || addresses+=("${addresses[0]}")
        if ((${#addresses[@]} > 0)); then
            printf -v servers 'server %s max_fails=0; ' "${addresses[@]}"
            values[$name]=$servers
        elif [[ -z ${values[$name]:-} ]]; then
            log warning "no address is known for ${upstreams[$name]% }: check the name, or start the service"
            values[$name]='server 127.0.0.1:1 down;' # an upstream may not be empty
        fi
    done
}

# Copies the operator's two files to candidate/. If they cannot be served, prints why and fails.
check_certificate() {
    local copy=$home/candidate of_certificate of_key complaint
    local certificate_is="ONSALE_EDGE_TLS_CERTIFICATE names $certificate"
    local key_is="ONSALE_EDGE_TLS_KEY names $key"
    rm -rf "$copy"
    mkdir -m 700 "$copy"
    copy_privately "$certificate" "$copy/certificate.pem" "$certificate_is" || return
    copy_privately "$key" "$copy/key.pem" "$key_is" || return
    if ! of_certificate=$(openssl x509 -in "$copy/certificate.pem" -noout -pubkey 2>/dev/null); then
        echo "$certificate_is, which holds no certificate. Name a PEM file, such as fullchain.pem"
    elif grep -Eq '^(-----BEGIN |Proc-Type: 4,)ENCRYPTED' "$copy/key.pem"; then
        echo "$key_is, which has a passphrase. Remove it with: openssl pkey -in OLD -out NEW"
    elif ! of_key=$(openssl pkey -in "$copy/key.pem" -passin pass: -pubout 2>/dev/null); then
        echo "$key_is, which holds no private key. Name a PEM file, such as privkey.pem"
    elif [[ $of_key != "$of_certificate" ]]; then
        # nginx would accept an RSA key for an ECDSA certificate, and then fail every handshake.
        echo "$key_is, which does not match the first certificate in $certificate." \
            "Name the key that it was issued for, and put your certificate before its chain"
    elif ! complaint=$(cd "$home" && nginx -tq -p ./ -c nginx-tls-check.conf -e stderr 2>&1); then
        complaint=${complaint%%$'\n'*}
        echo "$certificate_is, which nginx cannot load with its key. Get whole PEM files, with a key" \
            "of a usual size. nginx says: ${complaint#*: }"
    else
        return 0
    fi
    return 1
}

# copy_privately FROM TO HOW_TO_NAME_IT
copy_privately() {
    [[ -f $1 ]] && (umask 077 && cat "$1" >"$2") 2>/dev/null && return
    if [[ -d $1 ]]; then
        echo "$3, which is a folder. Name the PEM file in it"
    elif [[ -f $1 ]]; then
        echo "$3, which user $EUID may not read. Give its group $(id -g) the right to read it"
    else
        echo "$3, which is missing, or behind a folder or link that user $EUID cannot follow." \
            "Correct the path, or the folders' modes"
    fi
    return 1
}

has_expired() {
    ! openssl x509 -in "$home/candidate/certificate.pem" -noout -checkend 0 &>/dev/null
}

adopt_certificate() {
    mv "$home"/candidate/{certificate,key}.pem "$home/tls"
}

# It goes by content, since a renewal may swap a link anywhere along the paths.
certificate_digest() {
    timeout 2 sha256sum "$certificate" "$key" 2>&1 || true
}

load_certificate() {
    local problem
    last_digest=$(certificate_digest)
    if ! problem=$(check_certificate); then
        log fatal "$problem"
        exit 2
    fi
    ! has_expired || log warning "the certificate in $certificate has expired: renew it"
    mkdir -m 700 "$home/tls"
    adopt_certificate
}

# Succeeds if there is a new certificate for nginx to load. Each change is judged and logged once.
renew_certificate() {
    local digest problem
    digest=$(certificate_digest)
    [[ $digest != "$last_digest" ]] || return 1
    last_digest=$digest
    if problem=$(check_certificate); then
        if ! has_expired; then
            adopt_certificate
            return
        fi
        problem="ONSALE_EDGE_TLS_CERTIFICATE names $certificate, which has expired. Renew it"
    fi
    log error "still serving the old certificate: $problem"
    return 1
}

follow_changes() {
    local before
    while sleep "$LOOK_UP_SECONDS" &>/dev/null && kill -0 "$nginx" 2>/dev/null; do
        [[ -s $home/nginx.pid ]] || continue # nginx cannot take the signal yet
        before=${values[*]}
        look_up_servers
        if [[ ${values[*]} != "$before" ]]; then
            log info "a service's addresses have changed: reloading"
            fill_templates
        elif [[ -n $certificate ]] && renew_certificate; then
            log info "the certificate has changed: reloading"
        else
            continue
        fi
        kill -HUP "$nginx"
    done
}

read_proxies() {
    local networks network
    IFS=', ' read -ra networks <<<"${ONSALE_TRUSTED_PROXIES:-}"
    values[trusted_proxies]=
    for network in "${networks[@]}"; do
        [[ -n $network ]] || continue
        if [[ ! $network =~ ^($IPV4_NETWORK|$IPV6_NETWORK)$ ]]; then
            refuse "ONSALE_TRUSTED_PROXIES must be networks with commas between them, such as 10.0.0.0/8,::1"
            return
        fi
        values[trusted_proxies]+="$network 1; "
    done
}

# Prints a setting's path so that it holds from any folder. Links stay, since renewals move them.
absolute_path() {
    local path=${!1:-}
    [[ -z $path || $path == /* ]] || path=$PWD/$path
    printf '%s' "$path"
}

read_tls() {
    certificate=$(absolute_path ONSALE_EDGE_TLS_CERTIFICATE)
    key=$(absolute_path ONSALE_EDGE_TLS_KEY)
    [[ -z $certificate || -n $key ]] ||
        refuse "ONSALE_EDGE_TLS_CERTIFICATE needs ONSALE_EDGE_TLS_KEY: set both, or neither"
    [[ -z $key || -n $certificate ]] ||
        refuse "ONSALE_EDGE_TLS_KEY needs ONSALE_EDGE_TLS_CERTIFICATE: set both, or neither"
    values[tls_rules]=${certificate:+include nginx-tls.conf;}
}

read_redirect() {
    read_address redirect_listen ONSALE_EDGE_REDIRECT_LISTEN
    local address=${values[redirect_listen]} port=:${values[listen]##*:}
    values[redirect_server]=${address:+include nginx-redirect.conf;}
    acme=$(absolute_path ONSALE_EDGE_ACME_DIR)
    [[ -z $acme || (-d $acme && -n $address) ]] ||
        refuse "ONSALE_EDGE_ACME_DIR must be a folder, and needs ONSALE_EDGE_REDIRECT_LISTEN"
    [[ -n $address ]] || return 0
    if [[ -z $certificate$key ]]; then
        refuse "ONSALE_EDGE_REDIRECT_LISTEN needs ONSALE_EDGE_TLS_CERTIFICATE and ONSALE_EDGE_TLS_KEY"
    elif [[ $address == "${values[listen]}" || $address == "${values[probe_listen]}" ]]; then
        refuse "ONSALE_EDGE_REDIRECT_LISTEN must differ from ONSALE_LISTEN and ONSALE_EDGE_PROBE_LISTEN"
    fi
    # Only the public URL knows the outer port, where a container's or a router's differs from ours.
    values[https_origin]=https://\$host${port%:443}
    if [[ ${ONSALE_PUBLIC_URL:-} =~ ^(https://$HOST(:$PORT)?)(/|$) ]]; then
        values[https_origin]=${BASH_REMATCH[1]}
    fi
}

# Prints the nearest of SETTINGS to a name, after Levenshtein's distance from it.
nearest_setting() {
    printf '%s\n' "${SETTINGS[@]}" | awk -v typed="$1" '
        function least(a, b) { return a < b ? a : b }
        {
            for (j = 0; j <= length($0); j++) row[j] = j
            for (i = 1; i <= length(typed); i++) {
                diagonal = row[0]++
                for (j = 1; j <= length($0); j++) {
                    replacing = diagonal + (substr(typed, i, 1) != substr($0, j, 1))
                    diagonal = row[j]
                    row[j] = least(replacing, least(row[j], row[j - 1]) + 1)
                }
            }
            if (NR == 1 || row[length($0)] < distance) { distance = row[length($0)]; nearest = $0 }
        }
        END { print distance, nearest }'
}

# The other programs' settings may be here too, and none is within two letters of ours.
check_names() {
    local name distance nearest
    for name in $(compgen -e); do
        [[ ${name^^} == ONSALE_* && " ${SETTINGS[*]} " != *" $name "* ]] || continue
        # Kubernetes sets these, for a Service called onsale-edge.
        [[ ! $name =~ _(SERVICE_HOST|PORT)(_|$) ]] || continue
        read -r distance nearest <<<"$(nearest_setting "${name^^}")"
        if ((distance <= 2)) || [[ ${name^^} == ONSALE_EDGE_* ]]; then
            refuse "$name is not a setting. Did you mean $nearest? Rename it, or unset it"
        fi
    done
}

read_settings() {
    check_names
    read_address listen ONSALE_LISTEN 127.0.0.1:8080
    read_address probe_listen ONSALE_EDGE_PROBE_LISTEN
    [[ ${values[probe_listen]} != "${values[listen]}" ]] ||
        refuse "ONSALE_EDGE_PROBE_LISTEN must differ from ONSALE_LISTEN"
    values[probe_server]=${values[probe_listen]:+include nginx-probes.conf;}
    read_servers queue_servers ONSALE_QUEUE_URL
    read_servers booking_servers ONSALE_BOOKING_URL
    read_proxies
    read_tls
    read_redirect
    case ${ONSALE_EDGE_ADMIN:-no} in
    yes) values[public_rules]= ;;
    no) values[public_rules]='include nginx-public.conf;' ;;
    *) refuse "ONSALE_EDGE_ADMIN must be yes or no" ;;
    esac
    brand=${ONSALE_EDGE_BRAND_DIR:-}
    [[ -z $brand || -r $brand/brand.json ]] ||
        refuse "ONSALE_EDGE_BRAND_DIR must be a folder with a readable brand.json in it"
    drain_ms=${ONSALE_DRAIN_MS:-250}
    if [[ ! $drain_ms =~ ^(0|[1-9][0-9]{0,5})$ ]] || ((drain_ms > 600000)); then
        refuse "ONSALE_DRAIN_MS must be a whole number from 0 to 600000"
    fi
}

fit_the_machine() {
    local cores descriptors
    cores=$(nproc)
    descriptors=$(ulimit -Hn)
    ulimit -Sn "$descriptors"
    values[workers]=$((cores < MOST_WORKERS ? cores : MOST_WORKERS))
    values[connections]=$((descriptors < MOST_CONNECTIONS ? descriptors : MOST_CONNECTIONS))
    values[user_directive]=
    ((EUID != 0)) || values[user_directive]="user nobody $(id -gn nobody);"
}

nginx_is_at_least() {
    local banner
    banner=$(nginx -v 2>&1)
    printf '%s\n' "$1" "${banner#*/}" | sort --version-sort --check=quiet
}

fit_nginx() {
    values[listen_options]=
    [[ -n $certificate ]] || return 0
    # Older versions lack the directive, and newer ones warn of the parameter.
    if nginx_is_at_least 1.25.1; then
        values[listen_options]=ssl values[http2_directive]='http2 on;'
    else
        values[listen_options]='ssl http2' values[http2_directive]=
    fi
    # Older versions never change the tickets' key, so whoever stole it could read past sessions.
    values[session_tickets]=off
    ! nginx_is_at_least 1.23.2 || values[session_tickets]=on
}

fill_templates() {
    local template text name
    for template in "$templates"/nginx*.conf; do
        text=$(<"$template")
        for name in "${!values[@]}"; do
            text=${text//"@{$name}"/"${values[$name]}"}
        done
        printf '%s\n' "$text" >"$home/${template##*/}"
    done
}

# Every fan fetches the scripts and styles, so they are served without their comments. A comment
# that shares a line with code stays, since only a parser could tell it from the text of a string.
drop_comment_lines() {
    find "$home/pages" \( -name '*.js' -o -name '*.css' \) -exec sed -Ei '
        \|^\s*//|d
        \|^\s*/\*| {
            :gather
            \|\*/|! { N; b gather }
            \%^\s*/\*([^*]|\*+[^*/])*\*+/\s*$%d
        }' {} +
    # The storefront's indentation, blank lines and type casts go too, so none of its strings may
    # span lines or look like a cast.
    find "$home/pages/assets" \( -name '*.js' -o -name '*.css' -o -name '*.json' \) \
        -exec sed -Ei 's/^ +//; /^$/d; s|/\*\* @type \{[^*]*\} \*/ ||g' {} +
}

# Everyone in line fetches a catalogue, so it is cut short after `problems`, the last group of words
# that every wait uses. The later screens fetch the whole from all/, and a wait that needs one more
# group fetches it from a folder of its name. A catalogue that is indented in another way stays whole.
shorten_catalogues() {
    local folder=$home/pages/assets/locales file group
    mkdir "$folder"/{all,details,draw,tour,site}
    cp "$folder"/*.json "$folder/all"
    for file in "$folder"/*.json; do
        for group in details draw tour site; do
            sed -En "1p; /^  \"$group\": \{\$/,/^  \}/ { s/^  \},?\$/}}/; p }" "$file" \
                >"$folder/$group/${file##*/}"
        done
        sed -Ei '/^  "problems": \{$/,$ { /^  \}/ { s/.*/}}/; q } }' "$file"
    done
}

# The pages learn from this list which languages there are, so a new language is one file.
list_languages() {
    local folder=$home/pages/assets/locales tags
    tags=$(find "$folder" -maxdepth 1 -name '*.json' -printf '"%f"\n' | sort | paste -sd ,)
    echo "[${tags//.json/}]" >"$folder/index.json"
}

fill_home() {
    fill_templates
    [[ -z $certificate ]] || load_certificate
    [[ -z $acme ]] || ln -s "$acme" "$home/acme"
    cp -R --no-preserve=mode "$pages" "$home/pages"
    shorten_catalogues
    drop_comment_lines
    list_languages
    if [[ -n $brand ]]; then
        mkdir "$home/pages/brand"
        cp -RL --no-preserve=mode "$brand"/* "$home/pages/brand"
        cp "$brand/brand.json" "$home/pages"
    fi
    find "$home/pages" -type f -regex '.*\.\(html\|css\|js\|json\|svg\)' -exec gzip -9nkf {} +
    chmod -R a+rX "$home/pages"
    chmod 711 "$home"
}

stop() {
    trap '' TERM INT
    log info stopping
    kill "$follower" 2>/dev/null || true
    : >"$home/stopping"
    sleep "${drain_ms}e-3"
    # Until it has written this file, nginx would not hear the signal.
    while [[ ! -s $home/nginx.pid ]] && kill -0 "$nginx" 2>/dev/null; do
        sleep 0.02
    done
    kill -QUIT "$nginx" 2>/dev/null || true
    wait "$nginx"
    log info stopped
    exit 0
}

case $* in
'') ;;
--help | -h) print_help && exit ;;
--version) echo "onsale-edge $version" && exit ;;
*) echo "onsale-edge takes no arguments, only settings from the environment: see --help" >&2 && exit 2 ;;
esac

read_settings
$is_sound || exit 2
if ! command -v nginx >/dev/null; then
    log fatal "nginx is not installed (Debian's package is nginx-light)"
    exit 1
fi
if [[ -n $certificate ]] && ! command -v openssl >/dev/null; then
    log fatal "openssl, which checks the certificate, is not installed (Debian's package is openssl)"
    exit 1
fi
if ! home=$(mktemp -d --tmpdir onsale-edge.XXXXXX 2>/dev/null); then
    log fatal "TMPDIR, or /tmp without it, must be a folder that this user can write to"
    exit 1
fi
home=$(readlink -f "$home")
trap 'rm -rf "$home"' EXIT
trap 'exit 0' TERM INT
fit_the_machine
fit_nginx
look_up_servers
fill_home
cd "$home"
nginx -p ./ -c nginx.conf -e stderr &
nginx=$!
follow_changes &
follower=$!
trap stop TERM INT
wait "$nginx"
