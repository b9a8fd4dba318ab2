#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# Bash completion, with a stand-in for the list, which needs the module.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

# offers 'LINE' 'WORDS': completing the line gives exactly those.
offers()
{
	offered=$(COMP_LINE=$1 bash -c '
		. /usr/share/bash-completion/bash_completion
		. "$0/../../tools/perfctr/completion.bash"
		perfctr() {
			case $* in
			"list --raw-dump metric "*) echo ipc ghz ;;
			"list --raw-dump"*) echo cycles instructions UOPS:ANY UOPS:STALL ;;
			*) command perfctr "$@" ;;
			esac
		}
		compopt() { :; }
		read -ra COMP_WORDS <<<"$(sed "s/[:=]/ & /g" <<<"$COMP_LINE")"
		[[ $COMP_LINE != *" " ]] || COMP_WORDS+=("")
		COMP_CWORD=$((${#COMP_WORDS[@]} - 1)) COMP_POINT=${#COMP_LINE}
		_perfctr
		printf "%s\n" "${COMPREPLY[@]}"' "$here" | sort -u | xargs)
	[ "$offered" = "$2" ]
}

subcommands_and_options_are_completed()
{
	offers 'perfctr do' doctor
	offers 'perfctr help wa' watch
	offers 'perfctr stat --per-' '--per-cpu --per-socket --per-thread'
	offers 'perfctr compare --fa' --fail-above
	offers 'perfctr stat --format j' json
	offers 'perfctr export -f ' 'btf chrome csv dgml dot perfetto qt'
	offers 'perfctr report --format ' 'csv firefox folded json pprof svg text'
	offers 'perfctr report --sort=m' module
	offers 'perfctr record --cal' --call-graph
	offers 'perfctr info -f ' 'csv json text'
}

lists_of_events_and_metrics_are_completed()
{
	offers 'perfctr stat -e cycles,ins' cycles,instructions
	offers 'perfctr stat --event=cy' cycles
	offers 'perfctr stat -e UOPS:A' ANY
	offers 'perfctr record --events ins' instructions
	offers 'perfctr stat -M i' ipc
}

the_command_starts_after_the_options()
{
	offers 'perfctr stat -r 3 -i shellchec' shellcheck
}

run_tests \
	subcommands_and_options_are_completed \
	lists_of_events_and_metrics_are_completed \
	the_command_starts_after_the_options
