# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash disable=SC2207
# Bash completion for perfctr. Options come from "perfctr help --raw-dump", and
# the names of events from "perfctr list".

# _perfctr_list WORDS: completes the last of a comma-separated list.
_perfctr_list()
{
	COMPREPLY=($(compgen -P "${cur%"${cur##*,}"}" -W "$1" -- "${cur##*,}"))
	__ltrim_colon_completions "$cur"
}

# _perfctr_value PROGRAM 'NAME CHOICE...': by what --help calls the value.
_perfctr_value()
{
	case ${2%% *} in
	EVENTS) _perfctr_list "$("$1" list --raw-dump generic papi sysfs native 2>/dev/null)" ;;
	METRICS) _perfctr_list "$("$1" list --raw-dump metric metricgroup 2>/dev/null)" ;;
	PIDS) _pids ;;
	FILE) _filedir ;;
	*) [[ $2 != *' '* ]] || _perfctr_list "${2#* }" ;;
	esac
}

_perfctr()
{
	local cur prev words cword split option value i
	local -A values

	_init_completion -s -n : || return
	if ((cword == 1)) || [[ ${words[1]} = help ]]; then
		_perfctr_list "$("${words[0]}" --help | sed -n 's/^  \([a-z]*\) .*/\1/p')"
		return
	fi
	while read -r option value; do
		values[$option]=$value
		# As in --event and --cpu.
		[[ $option != --*s ]] || values[${option%s}]=$value
		[[ $option != --* || $option != "$cur"* ]] || COMPREPLY+=("$option")
	done < <("${words[0]}" help --raw-dump "${words[1]}" 2>/dev/null)

	for ((i = 2; i < cword; i++)); do
		[[ ${words[i]} = -* ]] || break
		if [[ ${words[i]} = -- ]]; then
			((++i))
			break
		fi
		[[ -z ${values[${words[i]}]-} ]] || ((++i))
	done
	if [[ ${values[operands]-} = COMMAND && $i -le $cword && ${words[i]} != -* ]]; then
		COMPREPLY=()
		_command_offset "$i"
	elif $split || [[ $prev = -* && ${values[$prev]-} ]]; then
		COMPREPLY=()
		_perfctr_value "${words[0]}" "${values[$prev]-}"
	elif [[ $cur != -* && ${words[1]} = list ]]; then
		_perfctr_list "$("${words[0]}" list --raw-dump 2>/dev/null)"
	elif [[ $cur != -* ]]; then
		COMPREPLY=()
		_perfctr_value "${words[0]}" "${values[operands]-}"
	fi
}

complete -F _perfctr perfctr
