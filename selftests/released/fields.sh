#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# A script that reads a release's CSV and JSON can read today's: the same commands
# give every field under its old name. A field may go only with a new version of
# the format, and if the changelog names it.
# shellcheck disable=SC2016 source=tap.sh
. "$TAP_SH"
here=$PWD
cd "$(mktemp -d)" || exit

# fields_of FILE: in JSON, with the names above each, and its type unless it is null.
fields_of()
{
	case $1 in
	*.csv) head -n1 "$1" | tr , '\n' ;;
	*) jq -r 'paths as $path | ($path | map(strings) | join(".")) as $name | $name,
		(getpath($path) | values | "\($name) (\(type))")' "$1" ;;
	esac | sort -u
}

version_of()
{
	case $1 in
	*.csv) awk -F, 'NR == 1 { while ($(NF - back) != "version" && back < NF) back++ }
		NR == 2 { print $(NF - back) }' "$1" ;;
	*) jq -s '.[0] | .version // .otherData.version' "$1" ;;
	esac
}

has_every_field_of()
{
	today=${1##*/}
	fields_of "$1" | grep . >stored && fields_of "$today" >fields || return
	missing=$(comm -23 stored fields)
	echo "missing: $missing"
	[ -z "$missing" ] && return
	[ "$(version_of "$today")" -gt "$(version_of "$1")" ] || return
	for field in $(echo "$missing" | sed 's/ .*//; s/.*\.//'); do
		grep -F "\`$field\`" "$here/CHANGELOG.md" || return
	done
}

set -- "$here"/data/*
PATH=$here/${1##*/}:$PATH
check released_commands_still_work sh "$here/store.sh"
for file in "$here"/data/*/files/*.csv "$here"/data/*/files/*.json; do
	release=${file%/files/*}
	check "${file##*/}_has_the_fields_of_${release##*/}" has_every_field_of "$file"
done
finish
