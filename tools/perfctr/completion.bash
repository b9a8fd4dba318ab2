# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2207
# Bash completion for perfctr. Subcommands and options come from --help, and
# the names of events from "perfctr list".

# _perfctr_names PROGRAM KIND...: completes the last of a comma-separated list.
_perfctr_names()
{
	local before=${cur%"${cur##*,}"}

	COMPREPLY=($(compgen -P "$before" \
		-W "$("$1" list --raw-dump "${@:2}" 2>/dev/null)" -- "${cur##*,}"))
	__ltrim_colon_completions "$cur"
}

# _perfctr_choices HELP OPTION WORD...: those that the option's help mentions.
_perfctr_choices()
{
	COMPREPLY=($(compgen -W "$(awk "/^ +-/ { wanted = /$2 / } wanted" <<<"$1" |
		grep -owFf <(printf '%s\n' "${@:3}"))" -- "$cur"))
}

# _perfctr_value PROGRAM HELP: completes the argument of the option $prev.
_perfctr_value()
{
	case $prev in
	-e | --event | --events) _perfctr_names "$1" generic papi sysfs native ;;
	-M | --metric | --metrics) _perfctr_names "$1" metrics ;;
	-p | --pid | -t | --tid) _pids ;;
	-f | --format) _perfctr_choices "$2" --format \
		text csv json folded svg chrome btf dgml dot qt ;;
	-s | --sort) _perfctr_choices "$2" --sort function line module thread ;;
	-i | --input | -o | --output) _filedir ;;
	esac
}

# _perfctr_takes_value OPTION HELP: as in "  -r, --repeat N".
_perfctr_takes_value()
{
	[[ $1 =~ ^-[-a-zA-Z]+$ ]] &&
		grep -qE -e "^ +(-., )?$1(, --[-a-z]+)?[ =][^ ]" <<<"$2"
}

_perfctr()
{
	local cur prev words cword split help i

	_init_completion -s -n : || return
	if ((cword == 1)) || [[ ${words[1]} = help ]]; then
		COMPREPLY=($(compgen -W "$("${words[0]}" --help |
			sed -n 's/^  \([a-z]*\) .*/\1/p')" -- "$cur"))
		return
	fi
	help=$("${words[0]}" "${words[1]}" --help 2>/dev/null)

	for ((i = 2; i < cword; i++)); do
		[[ ${words[i]} = -* ]] || break
		if [[ ${words[i]} = -- ]]; then
			((++i))
			break
		fi
		! _perfctr_takes_value "${words[i]}" "$help" || ((++i))
	done
	if [[ ${words[1]} =~ ^(stat|record|trace)$ && $i -le $cword &&
		${words[i]} != -* ]]; then
		_command_offset "$i"
	elif $split || _perfctr_takes_value "$prev" "$help"; then
		_perfctr_value "${words[0]}" "$help"
	elif [[ $cur = -* ]]; then
		COMPREPLY=($(compgen -W "$(grep -oE -e ' --[a-z][-a-z]*' <<<"$help --help" |
			sort -u)" -- "$cur"))
	elif [[ ${words[1]} = list ]]; then
		_perfctr_names "${words[0]}"
	elif [[ ${words[1]} =~ ^(compare|report|export)$ ]]; then
		_filedir
	fi
}

complete -F _perfctr perfctr
