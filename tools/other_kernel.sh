#!/bin/sh
# Boots Debian's own kernel in QEMU, with this machine's files as its read-only root and no
# network, and runs a command there from the current folder. Exits as the command does.
# Usage: tools/other_kernel.sh WORK_FOLDER COMMAND
set -eu

mkdir -p "$1"
work=$(realpath "$1")
modules="virtio_pci 9pnet_virtio 9p veth tun sch_ingress sch_htb cls_bpf cls_u32 cls_fw act_mirred
	nf_tables"

# The package is only unpacked: installing it would change how this machine boots.
if [ ! -e "$work/vmlinuz" ]; then
	[ "$(id -u)" != 0 ] || apt-get update -qq || true
	package=$(apt-cache depends linux-image-amd64 | awk '/Depends/ { print $2; exit }')
	(cd "$work" && apt-get download -qq -o APT::Sandbox::User=root "$package")
	dpkg-deb -x "$work/$package"_*.deb "$work/package"
	rm "$work/$package"_*.deb
	release=${package#linux-image-}
	[ -d "$work/package/lib" ] || ln -s usr/lib "$work/package/lib"
	/sbin/depmod -b "$work/package" "$release"
	mkdir -p "$work/initramfs/modules"
	# shellcheck disable=SC2086 # one word a module
	/sbin/modprobe -d "$work/package" -S "$release" --show-depends -a crc32c_generic $modules |
		awk '$1 == "insmod" && !seen[$2]++ && $2 !~ /intel/ { print $2 }' | {
		number=100
		while read -r module; do
			number=$((number + 1))
			cp "$module" "$work/initramfs/modules/$number-${module##*/}"
		done
	}
	cp "$work/package/boot/vmlinuz-$release" "$work/vmlinuz"
	rm -r "$work/package"
fi

cp "$(command -v busybox)" "$work/initramfs/busybox"
printf '%s\n' "$PWD" >"$work/initramfs/folder"
printf '%s\n' "$2" >"$work/initramfs/command"
cat >"$work/initramfs/init" <<'INIT'
#!/busybox sh
/busybox mkdir /bin /host
/busybox --install -s /bin
for module in /modules/*; do insmod "$module"; done
mount -t 9p -o ro,trans=virtio,cache=loose,msize=512000 host /host
mount -t proc proc /host/proc
mount -t sysfs sysfs /host/sys
mount -t devtmpfs devtmpfs /host/dev
mount -t tmpfs tmpfs /host/run
mkdir -m 1777 /host/run/tmp
cd /host && mount --move . /
echo "kernel: $(uname -r)"
chroot . /usr/bin/env -i PATH=/usr/sbin:/usr/bin:/sbin:/bin TMPDIR=/run/tmp CI=true \
	FLOWBPF_EMULATED=1 sh -ec "cd \"\$0\"; $(cat /command)" "$(cat /folder)"
echo "status: $?"
poweroff -f
INIT
chmod +x "$work/initramfs/init"
(cd "$work/initramfs" && find . | busybox cpio -o -H newc 2>/dev/null) >"$work/initramfs.cpio"

timeout 3600 qemu-system-x86_64 -accel tcg -smp 2 -m 2048 -nic none -display none -no-reboot \
	-serial stdio -kernel "$work/vmlinuz" -initrd "$work/initramfs.cpio" \
	-append "console=ttyS0 quiet loglevel=3 panic=-1" \
	-virtfs local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap \
	</dev/null | tee "$work/console.log"
grep -q '^status: 0' "$work/console.log"
