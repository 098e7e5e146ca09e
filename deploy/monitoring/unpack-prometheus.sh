#!/bin/sh
# Unpacks Debian's Prometheus and promtool into the folder that it is given. Nothing is installed,
# so it needs no root and starts no service. (conda-forge's package lacks promtool.)
set -eu

target=$1
mkdir -p "$target"
work=$(mktemp -d "$target.XXXXXX")
trap 'rm -rf "$work"' EXIT
cd "$work"

# Debian 13 has promtool in a package of its own.
download() {
    packages=prometheus
    if apt-cache "$@" show promtool 2>/dev/null | grep -q '^Package:'; then
        packages="$packages promtool"
    fi
    # shellcheck disable=SC2086 # one word for each package
    apt-get "$@" -qq download $packages
}

echo "Unpacking Debian's Prometheus into $target"
if ! download; then
    echo "The machine's package lists are missing or old, so fetching lists of our own."
    mkdir -p lists/partial cache
    set -- -o "Dir::State::Lists=$work/lists" -o "Dir::Cache=$work/cache"
    apt-get "$@" -qq update || true # one unreachable source need not matter
    download "$@"
fi
for package in ./*.deb; do
    dpkg-deb --extract "$package" root
done
rm -rf "${target:?}/usr"
mv root/usr "$target"
