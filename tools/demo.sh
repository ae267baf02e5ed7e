#!/bin/bash
# Trains a model on a small capture, then classifies with it: as root, real programs that talk over
# a private veth pair; otherwise, the capture itself.
# Usage: tools/demo.sh FLOWBPF
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin

tools=$(dirname "$0")
capture=$(realpath --relative-to=. "$tools/../tests/fixtures/lab.pcap")
server=192.0.2.2
# None is the protocol's usual port: flowbpf does not look at ports.
dns_port=7001 http_port=7002 tls_port=7003

say() {
	printf '\n== %s\n' "$*" >&2
}

show_and_run() {
	echo "\$ flowbpf $*" >&2
	"$flowbpf" "$@"
}

wait_until() {
	for _ in $(seq 200); do
		"$@" >/dev/null 2>&1 && return
		sleep 0.05
	done
	echo "demo: gave up waiting for: $*" >&2
	return 1
}

on_server() {
	nsenter --net="/proc/$holder/ns/net" "$@"
}

serve() {
	nsenter --net="/proc/$holder/ns/net" "$@" >>"$scratch/log" 2>&1 &
}

holder_is_apart() {
	[ "$(readlink "/proc/$holder/ns/net")" != "$(readlink /proc/self/ns/net)" ]
}

listening() {
	on_server ss -Hlntu "sport = $1" | grep -q .
}

# The server's namespace lasts as long as the process that holds it.
connect_server() {
	unshare --net sleep 600 &
	holder=$!
	wait_until holder_is_apart
	ip link add demo0 up type veth peer name demo1 netns "$holder"
	ip address add 192.0.2.1/24 dev demo0
	on_server ip address add $server/24 dev demo1
	on_server ip link set demo1 up
}

start_servers() {
	head -c 900 /dev/urandom >"$scratch/page"
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=demo.test \
		-keyout "$scratch/key" -out "$scratch/certificate" 2>>"$scratch/log"
	serve dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --port $dns_port \
		--address=/test/$server
	serve python3 -m http.server --bind $server --directory "$scratch" $http_port
	serve openssl s_server -www -port $tls_port -key "$scratch/key" -cert "$scratch/certificate"
	for port in $dns_port $http_port $tls_port; do
		wait_until listening "$port"
	done
}

run_clients() {
	for name in www.demo.test pictures.demo.test downloads.demo.test; do
		dig -r +short @$server -p $dns_port $name
		for url in http://$name:$http_port/page https://$name:$tls_port/; do
			curl -q --silent --show-error --noproxy '*' --insecure --max-time 10 \
				--cookie "visit=$(openssl rand -hex 60)" --connect-to ::$server: "$url"
		done
	done >/dev/null
}

stop_jobs() {
	for job in $(jobs -p); do
		kill "$job" 2>/dev/null || true
	done
}

# Runs in a network namespace of its own, which has no route out.
live() {
	trap stop_jobs EXIT
	connect_server
	start_servers
	say "Classifying live: DNS on port $dns_port, HTTP on $http_port and TLS on $tls_port"
	echo "\$ flowbpf attach demo0 --model $scratch/model.json" >&2
	"$flowbpf" attach demo0 --model "$scratch/model.json" &
	local meter=$!
	wait_until "$flowbpf" dump demo0
	run_clients
	kill "$meter"
	wait "$meter"
}

flowbpf=${1:?usage: tools/demo.sh FLOWBPF}
if [ "${2:-}" = --live ]; then
	scratch=$3
	live
	exit
fi

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
say "Training on a recording of real programs"
show_and_run train --pcap "$capture" --label-by csv --algo forest --features early \
	-o "$scratch/model.json"
if [ "$(id -u)" = 0 ] && unshare --net true 2>/dev/null; then
	"$tools/setup.sh" demo
	unshare --net "$0" "$flowbpf" --live "$scratch"
else
	say "Classifying the recording. As root, this demo classifies live traffic."
	show_and_run classify --pcap "$capture" --model "$scratch/model.json"
fi
