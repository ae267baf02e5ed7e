#!/bin/sh
# Packs what `make install` put in WORK/debian/flowbpf as a .deb in the folder OUT.
# Usage: tools/deb.sh WORK VERSION OUT
set -eu
umask 022

source=$(cd "$(dirname "$0")/../packaging/debian" && pwd)
version=$2
out=$(cd "$3" && pwd)
cd "$1"
root=debian/flowbpf
docs=$root/usr/share/doc/flowbpf

strip "$root/usr/bin/flowbpf"
gzip -9n "$root/usr/share/man/man8/flowbpf.8"
mv "$docs/LICENSE" "$docs/copyright"

# dpkg-shlibdeps runs only beside a debian/control.
touch debian/control
depends=$(dpkg-shlibdeps -O "$root/usr/bin/flowbpf" | sed 's/^shlibs:Depends=//')
size=$(du -sk "$root" | cut -f1)

install -d "$root/DEBIAN"
install -t "$root/DEBIAN" "$source/postinst" "$source/prerm"
find "$root/etc" -type f -printf '/etc/%P\n' >"$root/DEBIAN/conffiles"
(cd "$root" && find usr -type f -exec md5sum {} +) >"$root/DEBIAN/md5sums"
sed "s/@VERSION@/$version/; s/@ARCHITECTURE@/$(dpkg --print-architecture)/
	s#@DEPENDS@#${depends:?}#; s/@SIZE@/$size/" "$source/control" >"$root/DEBIAN/control"
dpkg-deb --root-owner-group --build "$root" "$out"
