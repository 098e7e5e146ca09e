#!/bin/bash
# Usage: onsale-probe [PORT]. Succeeds if /readyz answers 200 on loopback. The images have no curl.
set -eu

exec 3<>"/dev/tcp/127.0.0.1/${1:-8080}"
printf 'GET /readyz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n' >&3
reply=$(timeout 5 cat <&3)
echo "${reply##*$'\r\n\r\n'}"
[[ $reply == 'HTTP/1.1 200 '* ]]
