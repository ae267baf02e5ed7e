#!/bin/sh
# Usage: model_seeds.sh FLOWBPF FOLDER. Trains a small model of each kind, to seed the fuzzer.
set -eu

flowbpf=$1
folder=$2
capture=$(dirname "$0")/../fixtures/lab.pcap

train() {
	name=$1
	shift
	"$flowbpf" train --pcap "$capture" --features size1,size2,fbytes \
		--class-map 'dns=a,tls=a,http=b,quic=b,*=c' -o "$folder/$name.json" "$@" 2>/dev/null
}

mkdir -p "$folder"
for learner in c45 nb nbd nbk bayesnet nbtree knn mlp svm rbf adaboost-c45 adaboost-nbd; do
	train "$learner" --algo "$learner" --per-class 20
done
train forest --algo forest --param trees=3
train cascade --at 1,2,4 --unknown
train staged --algo nb --at 2
# A small model packs no array, so this is a stump written out by hand.
cat >"$folder/packed.json" <<END
{"format":"flowbpf model","version":1,"learner":"c45","classes":["a","b"],"features":["size1"],
"timeout_us":1,"offload":"keep","decap":true,"unknown_below":0.5,"stages":[],"finished":{"nodes":3,
"smoothing":1,"tests":"CDF","thresholds":"BAAAAAAAA4_D","classes":"ECE","weights":"gBAAAAw_AG"}}
END
touch "$folder"
