#!/bin/sh
# Installs the missing packages of each named list in tools/packages.
# Usage: tools/setup.sh LIST...
set -eu

lists=$(dirname "$0")/packages
wanted=$(cd "$lists" && sed 's/#.*//' "$@")

if ! command -v apt-get >/dev/null; then
	echo "setup: this is not Debian or Ubuntu; make sure that you have the equivalents of:" >&2
	echo "$wanted" | xargs >&2
	exit 0
fi

missing=
for package in $wanted; do
	# Ubuntu ships bpftool in the tools package of the running kernel.
	if [ "$package" = bpftool ] && grep -qx ID=ubuntu /etc/os-release; then
		bpftool version >/dev/null 2>&1 && continue
		package=linux-tools-$(uname -r)
	fi
	[ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] ||
		missing="$missing $package"
done
[ -n "$missing" ] || exit 0

as_root=
if [ "$(id -u)" != 0 ]; then
	if ! command -v sudo >/dev/null; then
		echo "setup: packages are missing; as root, run: apt-get install$missing" >&2
		exit 1
	fi
	as_root=sudo
fi
echo "setup: installing$missing" >&2
$as_root apt-get update -qq
# shellcheck disable=SC2086 # one word a package
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $missing

# Debian starts the services of what it installs, but the tests and benchmarks run their own.
[ -d /run/systemd/system ] || exit 0
# shellcheck disable=SC2086 # one word a package
dpkg-query -L $missing | sed -n 's|.*/systemd/system/\([^/@]*\.service\)$|\1|p' |
	xargs -r $as_root systemctl disable --now --quiet || true
