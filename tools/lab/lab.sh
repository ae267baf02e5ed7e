#!/bin/sh
# Runs the traffic lab in private mount, network and process namespaces: it has no route out,
# changes nothing on the machine, and leaves no process behind.
# Usage: tools/lab/lab.sh [OPTION]... FOLDER [SCENARIO]...
set -eu

lab=$(cd "$(dirname "$0")" && pwd)
servers=$lab/../../build/lab-servers

# Installing these packages would start their services, and chrony would replace the machine's
# time daemon. So they are only unpacked, with the libraries that the machine lacks.
unpack_servers() {
	list=$lab/../packages/lab-servers
	cmp -s "$list" "$servers/list" && return
	rm -rf "$servers"
	mkdir -p "$servers/debs/partial" "$servers/usr"
	for folder in bin sbin lib; do
		mkdir "$servers/usr/$folder"
		ln -s "usr/$folder" "$servers/$folder"
	done
	echo "lab: unpacking the servers" >&2
	sed 's/#.*//' "$list" | xargs apt-get install -y -qq --download-only --no-install-recommends \
		-o Dir::Cache::archives="$servers/debs" -o Debug::NoLocking=1 -o APT::Sandbox::User=root
	find "$servers/debs" -name '*.deb' | while read -r deb; do
		dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C "$servers"
	done
	rm -r "$servers/debs"
	cp "$list" "$servers/list"
}

# Lays the servers over /usr, and makes /etc, /run and the home folder throwaway copies.
enter() {
	mount -t tmpfs lab /run
	mkdir /run/etc /run/etc-work /run/home
	mount -t overlay -o "lowerdir=$servers/usr:/usr" lab /usr
	mount -t overlay -o lowerdir=/etc,upperdir=/run/etc,workdir=/run/etc-work lab /etc
	mount -t tmpfs lab /var/log
	exec env -i HOME=/run/home PATH=/usr/sbin:/usr/bin TERM=xterm LANG=C.UTF-8 \
		python3 -B "$lab/record.py" "$@"
}

case ${1:---help} in
-h | --help) exec /usr/bin/python3 -B "$lab/record.py" --help ;;
--inside) shift && enter "$@" ;;
esac
if [ "$(id -u)" != 0 ]; then
	echo "lab: network namespaces need root; run this with sudo" >&2
	exit 1
fi
"$lab/../setup.sh" lab
unpack_servers
exec unshare --mount --net --uts --pid --mount-proc --kill-child "$0" --inside "$@"
