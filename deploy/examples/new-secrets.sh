#!/bin/sh
# Prints a set of random secrets as NAME=value lines, for a shell, systemd or Compose.
set -eu

random_hex() { od -An -N32 -tx1 /dev/urandom | tr -d ' \n'; }

for name in ONSALE_ADMIN_KEY ONSALE_JWT_SECRET ONSALE_SCANNER_KEY ONSALE_SECRET_KEY POSTGRES_PASSWORD; do
    echo "$name=$(random_hex)"
done
echo "ONSALE_WEBHOOK_SECRET=whsec_$(head -c 32 /dev/urandom | base64)"
