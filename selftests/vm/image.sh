# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# Makes a guest's initramfs. Part of "run", whose variables it uses.

# The sysroot's file; a build may also have used the host's or the compiler's.
find_library()
{
	local triplet=${arch/arm64/aarch64}-linux-gnu directory

	for directory in {"$sysroot",}/usr/lib/"$triplet" /usr/"$triplet"/lib; do
		if [ -e "$directory/$1" ]; then
			echo "$directory/$1"
			return
		fi
	done
	return 1
}

# Adds the libraries that these files need, and those that they need.
add_needed()
{
	local name path new=()

	for name in $(readelf -d "$@" 2>/dev/null |
		sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p' | sort -u); do
		[ ! -e "$root/lib/$name" ] || continue
		path=$(find_library "$name") || continue
		ln -s "$path" "$root/lib/$name"
		new+=("$path")
	done
	[ ${#new[@]} = 0 ] || add_needed "${new[@]}"
}

add_extra()
{
	local path

	for path in "$sysroot"/usr/{bin,sbin}/"$1"; do
		if [ -e "$path" ]; then
			ln -sf "$path" "$root/usr/local/bin/"
			return
		fi
	done
	path=$(find_library "$1") ||
		die "no package of the guest.packages files has '$1', which --with names"
	ln -sf "$path" "$root/lib/"
}

add_tree()
{
	[ ! -e "$1" ] || { mkdir -p "$2" && cp -rsf "$1" "$2"; }
}

add_project()
{
	local file area

	for file in "$out"/{bin,lib}; do
		add_tree "$file" "$root/usr/local"
	done
	rm -f "$root"/usr/local/lib/*.a
	for file in "$out"/{tests,examples,bench} "$top/selftests/tap.sh"; do
		add_tree "$file" "$root/opt/perfctr"
	done
	for file in "$top"/selftests/*/{*.sh,data}; do
		area=${file%/*}
		add_tree "$file" "$root/opt/perfctr/tests/${area##*/}"
	done
	ln -s "${modules[@]}" "$root/opt/perfctr/modules"
}

# make_image FILE COMMAND...
make_image()
{
	local root=$work/root image=$1 file files

	shift
	mkdir -p "$root"/{bin,sbin,dev,etc,lib/modules,lib64,proc,sys,tmp,work} \
		"$root"/{usr/{bin,sbin,local/bin},opt/perfctr/modules}
	ln -s "$top/selftests/vm/init" "$root/init"
	ln -s "$sysroot"/usr/bin/{busybox,setpriv} "$root/bin"
	for file in "$linux"/modules/virtio{,_ring,_pci*,_console}.ko; do
		[ ! -e "$file" ] || ln -s "$file" "$root/lib/modules"
	done
	add_project
	# libc loads libgcc by itself, to unwind.
	for file in libgcc_s.so.1 libstdc++.so.6 "${extras[@]}"; do
		add_extra "$file"
	done
	[ ${#added[@]} = 0 ] || cp -rL -- "${added[@]}" "$root/work"
	mapfile -t files < <(find -L "$root" -type f ! -name '*.ko')
	add_needed "${files[@]}"
	[ "$arch" = arm64 ] || cp -P "$root"/lib/ld-linux* "$root/lib64"

	{
		echo "kernel=$kernel user=$user pmusim=$pmusim collect=${collect:+1}"
		echo "export SANITIZE=${SANITIZE:+1}"
		printf 'set --'
		printf " '%s'" "${@//\'/\'\\\'\'}"
	} >"$root/etc/command"
	# Whatever the umask, the guest's user must be able to read it all.
	chmod -R a+rX "$root"
	(cd "$root" && find . | cpio --quiet -oL -H newc -R 0:0) >"$image"
}
