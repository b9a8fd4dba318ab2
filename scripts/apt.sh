# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2154
# apt for any Debian release and architecture, with nothing installed and no state
# of the host's. A place is written RELEASE/ARCH, as in trixie/arm64 or
# bookworm/source.

debian_arch()
{
	echo "${1/x86_64/amd64}"
}

# private_apt get|cache PLACE ARGUMENT...
private_apt()
{
	local state=$cache/apt/$2 arch=${2#*/}

	arch=${arch/source/amd64}
	"apt-$1" -qq -oAPT::Architecture="$arch" -oAPT::Architectures="$arch" \
		-oDir::Etc::SourceList="$state/sources.list" -oDir::Etc::SourceParts="$state/none" \
		-oDir::Etc::Preferences="$state/preferences" -oDir::Etc::PreferencesParts="$state/none" \
		-oDir::State::Lists="$state/lists" -oDir::State::Status="$state/status" \
		-oDir::Cache="$state" -oDir::Cache::pkgcache=pkgcache.bin \
		-oAcquire::Languages=none -oAcquire::GzipIndexes=false -oDebug::NoLocking=1 \
		-oAPT::Default-Release= -oAPT::Sandbox::User="$(id -un)" "${@:3}"
}

# The host's own mirror of the archive that has this suite, if it has one.
mirror_of()
{
	# shellcheck disable=SC2016
	apt-get indextargets --no-release-info --format '$(REPO_URI)' "Release: $1" | sed -n 1p
}

write_sources()
{
	local release=${1%/*} type=deb main security

	[ "${1#*/}" != source ] || type=deb-src
	main=$(mirror_of "$host_release")
	[ -n "$main" ] ||
		die "apt's sources lack $host_release; add it, since the guests' packages come from its mirror"
	security=$(mirror_of "$host_release-security")
	# A bootstrapped system has no such source, and Debian 12's 6.12 is only there.
	: "${security:=${main%/}-security}"
	{
		echo "$main $release"
		# Debian 11's support has ended, and its updates are leaving the mirrors.
		[ "$release" = bullseye ] || echo "$security $release-security"
		[ "$release" != trixie ] || echo "$main $release-backports"
	} | sed "s|.*|$type [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] & main|" \
		>"$cache/apt/$1/sources.list"
}

# Versions leave the archive, so old lists are of no use.
refresh()
{
	local state=$cache/apt/$1

	[ -z "$(find "$state/refreshed" -mmin -60 2>/dev/null)" ] || return 0
	mkdir -p "$state"/{{lists,archives}/partial,none}
	touch "$state"/{status,preferences}
	write_sources "$1"
	private_apt get "$1" update >&2
	touch "$state/refreshed"
}

# download PLACE DIRECTORY PACKAGE...
download()
{
	(cd "$2" && private_apt get "$1" download "${@:3}" >&2)
}

# The same, with all that the packages depend on.
download_with_dependencies()
{
	mkdir -p "$2/partial"
	private_apt get "$1" -oDir::Cache::Archives="$2" install -y --download-only \
		--no-install-recommends "${@:3}" >&2
}

# download_source RELEASE DIRECTORY ARGUMENT...
download_source()
{
	local said

	refresh "$1/source"
	said=$(cd "$2" && private_apt get "$1/source" source "${@:3}" 2>&1) ||
		die "cannot get the source of ${*: -1}: $(tail <<<"$said")"
}

# newest_field PLACE PACKAGE FIELD
newest_field()
{
	private_apt cache "$1" show "$2" 2>/dev/null | awk -v field="$3:" '
		$1 == "Version:" { version = $2 }
		$1 == field { sub(/^[^ ]* /, ""); print version, $0 }' |
		sort -V | tail -n1 | cut -d' ' -f2- | grep . ||
		die "Debian's archive has no $2 for $1"
}

# dependency PLACE PACKAGE PATTERN: the first that matches, of the newest version.
dependency()
{
	newest_field "$1" "$2" Depends | grep -oE "(^| )$3[^ ,]*" | head -n1 | tr -d ' '
}
