#!/bin/sh
# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck disable=SC2016,SC2086,SC2317
# Wrong command lines, and the help. None of it needs the module.
# shellcheck source=selftests/tool/helpers.sh
. ./helpers.sh

a_misspelt_subcommand_gets_a_suggestion()
{
	refused 2 "did you mean 'stat'?" perfctr stta
	refused 2 "Usage" perfctr
}

subcommands()
{
	perfctr --help | sed -n '/^  help /d; s/^  \([a-z]*\) .*/\1/p'
}

each_manual_has_the_options_of_the_table_and_no_others()
{
	[ "$(subcommands | wc -l)" -ge 11 ]
	for name in $(subcommands); do
		perfctr help --raw-dump $name | grep -o '^-[^ ]*' | grep -vxE -- '-h|--help' | sort >table
		sed -n '/^\.SH OPTIONS/,/^\.SH [^O]/{/^\.T[PQ]/{n;p;};}' "$here/../../man/perfctr-$name.1" |
			sed 's/\\f.//g; s/\\-/-/g' | grep -oE -- '(^| )--?[a-zA-Z][a-z-]*' |
			tr -d ' ' | sort >manual
		diff table manual
		exits 0 perfctr $name --help
		xargs -I % grep -qe % out <table
	done
}

every_result_takes_a_format_and_an_output()
{
	for name in stat compare report list doctor info sets watch; do
		exits 0 perfctr $name -j --format=json -o file --help
		exits 0 perfctr $name -f ' CSV' --help
	done
}

released_spellings_are_accepted()
{
	for line in 'stat --event cs --metric a=1 --metrics ipc --cpu 0 --all-cpus --per-cpu' \
		'compare --event cs --metric a=1' 'top --event cs --metric a=1 --cpu 0 --delay 0.5 ' \
		'record --events cs --cpus 0 --period 9 --frequency 9 --call-graph -ga' \
		'report --event cs --metric ipc -m ipc -n 3 -s line -i x' 'trace --ring 5 --domains a'; do
		exits 0 perfctr $line --help
	done
}

an_option_that_is_given_twice_is_combined_or_refused()
{
	refused 2 "-o is given both 'a' and 'b'" perfctr stat -o a -o b true
	refused 2 "both 'csv' and 'json'" perfctr info -f csv -j
	refused 2 "both '1' and '2'" perfctr record -c 1 --period 2 true
	refused 2 "256 events at most" perfctr stat -e "$(repeat 128 cs)" -e "$(repeat 129 cs)" true
	refused 2 "bad CPU list" perfctr stat -C 3-1 -C 0 true
	refused 2 "samples one process" perfctr record -p 1 -p 2
}

# says WORDS ARGUMENT...: it is refused in one line, which has the words.
says()
{
	wanted_words=$1
	shift
	refused 2 "$wanted_words" perfctr "$@"
	[ "$(wc -l <err)" = 1 ]
}

perfs_spellings_get_ours()
{
	says "perfctr --version" version
	says "perf has it" script
	says "use -c or --period" record --count 1000 true
	says "not 'lbr'" record --call-graph lbr true
	says "up to 60k" record --call-graph=dwarf,1M true
	says "nothing to sample" record --call-graph fp
	says "report --sort thread" record -gt 1
	says "end them in :u" stat --all-user true
	says "raw counts" stat -v true
	says "--callers" report -g
	says "always shown" report -n
	says "always shown" report -n --stdio
	says "these have it: record" stat --branches true
	says "did you mean --repeat?" stat --repaet 3 true
	says "could be --per-thread or --per-cpu" stat --per true
	says "--exact takes no value" stat --exact=yes true
	says "no option --a?[2J" stat "$(printf -- '--a\033[2J')"
}

every_option_of_perf_works_or_gets_one_line()
{
	for name in stat record report top list; do
		perf $name -h 2>&1 | sed -nE 's/^ +(-[a-zA-Z])?,? ?(--[a-z_-]+)?.*/\1 \2/p' | xargs -n 1 >options
		[ -s options ]
		set +x
		while read -r option; do
			perfctr $name $option --help >out 2>err && continue
			[ $? = 2 ] && [ "$(wc -l <err)" = 1 ] && grep -qe "$option" err && continue
			# It takes any text, which --help was taken for.
			perfctr $name $option text --help >out 2>>err || { cat err && false; }
		done <options
	done
}

numbers_take_units()
{
	for line in 'stat -I 1s' 'stat -I 86400s' 'stat -D 1.5s' 'stat --timeout 24h' 'stat -r 1M' \
		'record -c 2.5k' 'record -F MAX' 'record --ring-kb 4MiB' 'top -d 50ms' 'trace --ring 5min'; do
		exits 0 perfctr $line --help
	done
	for line in 'stat -I 86401s' 'stat -I 500us' 'stat --timeout 1441min' 'stat -r 1001k' \
		'stat -r 0x10' 'stat -r 2s' 'record -c 1.0005k' 'top -d 49ms' 'stat -I nan'; do
		says ", not '${line##* }'" $line --help
	done
}

the_ending_of_the_output_chooses_the_format()
{
	trace=$here/../regions/data/version-1
	perfctr report $trace -o regions.CSV
	perfctr report -i $trace -f csv | cmp - regions.CSV
	perfctr report $trace -f text -o text.csv
	perfctr report $trace | cmp - text.csv
	perfctr doctor -o doctor.json || true
	holds '.checks[0].name == "module"' doctor.json
	says "the format that .svg stands for" stat -o a.svg true
	[ ! -e a.svg ]
}

report_refuses_the_options_of_the_other_kind_of_input()
{
	says "--sort is for a recording" report "$here/../regions/data/version-1" --sort dso
	: >file
	says "--sort thread shows its threads" report file --threads
	says "comm or cpu, not 'socket'" report file -s dso -s socket
}

every_builtin_metric_is_in_the_docs()
{
	sed -n 's/^\t{ { "\([^"]*\)", "\([^"]*\)".*/| `\1` | `\2` |/p' \
		"$here/../../lib/profile/metrics/builtin.c" >rows
	[ -s rows ]
	[ "$(grep -cFf rows "$here/../../docs/metrics.md")" = "$(wc -l <rows)" ]
}

bad_values_are_named()
{
	refused 2 "-r takes a whole number from 1" perfctr stat -r 0 true
	refused 2 "not '1.5'" perfctr stat -I 1.5 true
	refused 2 "not '-3'" perfctr stat -p -3
	refused 2 "json or prometheus, not 'xml'" perfctr stat --format xml true
	refused 2 "bad CPU list" perfctr stat -C 3-1 true
	refused 2 "use --format csv" perfctr stat -x, true
	refused 2 "in '1,5'; write a fraction with a point" perfctr compare --fail-above 1,5 true true
	refused 2 "not 'soon'" perfctr top -d soon
	refused 2 "unexpected argument" perfctr info extra
}

options_that_clash_are_refused()
{
	refused 2 "nothing to count" perfctr stat
	refused 2 "choose one" perfctr stat -a -p 1
	refused 2 "use --per-cpu" perfctr stat --per-thread -a
	refused 2 "needs -I" perfctr stat --interval-count 2 true
	refused 2 "of the whole run" perfctr stat -e user_time -a --per-cpu
	refused 2 "needs -a or -C" perfctr stat --per-cpu true
	refused 2 "-r needs a command" perfctr stat -r 2 -a
	refused 2 "does not go with -I" perfctr stat -r 2 -I 10 true
	refused 2 "two commands" perfctr compare ls -- -l ls
	refused 2 "command B is empty" perfctr compare ls ' '
}

# limit OPTION WITHIN WORDS BEYOND...: a clash shows that the value has passed.
limit()
{
	option=$1 within=$2 message=$3
	shift 3
	refused 2 "-r needs a command" perfctr stat $others $option "$within"
	for beyond; do
		refused 2 "$message" perfctr stat $others $option "$beyond"
	done
}

# copies COUNT TEXT
copies()
{
	repeat "$1" "$2" | tr -d ,
}

formulas()
{
	seq -s, -f 'x%g=1' "$1"
}

nested()
{
	echo "x=$(copies $1 '(')1$(copies $1 ')')"
}

each_limit_holds_in_little_memory_and_time()
{
	# shellcheck disable=SC3045
	ulimit -t 2
	# ASan reserves terabytes.
	# shellcheck disable=SC3045
	[ -n "${SANITIZE-}" ] || ulimit -v 65536
	others="-r 2 -a"
	limit -e "$(repeat 256 cs)" "256 events at most" \
		"$(repeat 257 cs)" "$(repeat 40000 cs)"
	limit -e "cs:$(copies 504 u)" "the limit is 507" \
		"cs:$(copies 505 u)" "$(copies 120000 x)"
	limit -M "$(formulas 256)" "the limit is 256" "$(formulas 257)" "$(formulas 10000)"
	refused 2 "4096 terms" perfctr stat -M "x=1$(copies 2048 +seconds)" true
	refused 2 "4096 terms" perfctr stat -M "x=1$(copies 15000 +seconds)" true
	refused 2 "32 deep" perfctr stat -M "$(nested 33)" true
	refused 2 "32 deep" perfctr stat -M "$(nested 60000)" true
	limit -C 0-8191 "below 8192" 8192 0-99999999999999999999
	limit -I 86400000 "to 86400000," 86400001
	others="-r 2"
	limit -p "$(seq -s, 256)" "256 ids at most" "$(seq 257)" "$(seq -s, 20000)"
	others=-a
	limit -r 1000000 "to 1000000," 1000001 99999999999999999999
}

unknown_names_get_advice()
{
	refused 2 "put commas" perfctr stat -e 'cycles;instructions' true
	refused 2 "only perf counts tracepoints" perfctr stat -e nosys:no_event true
	refused 2 "rNNN" perfctr stat -e 0x1a8 true
}

run_tests \
	a_misspelt_subcommand_gets_a_suggestion \
	each_manual_has_the_options_of_the_table_and_no_others \
	every_result_takes_a_format_and_an_output \
	released_spellings_are_accepted \
	an_option_that_is_given_twice_is_combined_or_refused \
	perfs_spellings_get_ours \
	every_option_of_perf_works_or_gets_one_line \
	numbers_take_units \
	the_ending_of_the_output_chooses_the_format \
	report_refuses_the_options_of_the_other_kind_of_input \
	every_builtin_metric_is_in_the_docs \
	bad_values_are_named \
	each_limit_holds_in_little_memory_and_time \
	unknown_names_get_advice \
	options_that_clash_are_refused
