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

every_option_in_the_help_is_in_the_manual()
{
	for name in stat compare list top doctor info sets watch; do
		exits 0 perfctr help $name
		sed 's/\\-/-/g' "$here/../../man/perfctr-$name.1" >manual
		grep -o -- ' --[a-z][a-z-]*' out | while read -r option; do
			[ $option = --help ] || grep -q -- "$option" manual
		done
	done
}

every_builtin_metric_is_in_the_docs()
{
	sed -n 's/^\t{ "\([^"]*\)", "\([^"]*\)".*/| `\1` | `\2` |/p' \
		"$here/../../lib/profile/metrics/builtin.c" >rows
	[ -s rows ]
	[ "$(grep -cFf rows "$here/../../docs/events.md")" = "$(wc -l <rows)" ]
}

bad_values_are_named()
{
	refused 2 "-r takes a whole number from 1" perfctr stat -r 0 true
	refused 2 "not '1.5'" perfctr stat -I 1.5 true
	refused 2 "not '-3'" perfctr stat -p -3
	refused 2 "text, csv or json, not 'xml'" perfctr stat --format xml true
	refused 2 "bad CPU list" perfctr stat -C 3-1 true
	refused 2 "use --format csv" perfctr stat -x, true
	refused 2 "not '1,5'" perfctr compare --fail-above 1,5 true true
	refused 2 "not 'soon'" perfctr top -d soon
	refused 2 "unexpected argument" perfctr info extra
}

options_that_clash_are_refused()
{
	refused 2 "nothing to count" perfctr stat
	refused 2 "choose one" perfctr stat -a -p 1
	refused 2 "needs -p or -t" perfctr stat --per-thread true
	refused 2 "needs -a or -C" perfctr stat --per-cpu true
	refused 2 "-r needs a command" perfctr stat -r 2 -a
	refused 2 "does not go with -I" perfctr stat -r 2 -I 10 true
	refused 2 "two commands" perfctr compare ls -- -l ls
	refused 2 "command B is empty" perfctr compare ls ' '
}

# The options are judged in order, so --help is reached only if they pass.
limit()
{
	option=$1 within=$2 words=$3
	shift 3
	exits 0 perfctr stat $option "$within" --help
	for beyond; do
		refused 2 "$words" perfctr stat $option "$beyond" --help
	done
}

# copies COUNT TEXT
copies()
{
	repeat "$1" "$2" | tr -d ,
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
	limit -e "$(repeat 32 cs)" "32 events at most" \
		"$(repeat 33 cs)" "$(repeat 40000 cs)"
	limit -e "cs:$(copies 504 u)" "the limit is 507" \
		"cs:$(copies 505 u)" "$(copies 120000 x)"
	limit -M "$(repeat 64 ipc)" "the limit is 64" \
		"$(repeat 65 ipc)" "$(repeat 30000 ipc)"
	limit -M "x=1$(copies 63 +1)" "128 terms" \
		"x=1$(copies 64 +1)" "x=1$(copies 60000 +1)"
	limit -M "$(nested 32)" "32 deep" "$(nested 33)" "$(nested 60000)"
	limit -p "$(seq -s, 256)" "256 ids at most" "$(seq -s, 257)" "$(seq -s, 20000)"
	limit -C 0-8191 "below 8192" 8192 0-99999999999999999999
	limit -r 1000000 "to 1000000," 1000001 99999999999999999999
	limit -I 86400000 "to 86400000," 86400001
}

unknown_names_get_advice()
{
	refused 2 "put commas" perfctr stat -e 'cycles;instructions' true
	refused 2 "only perf counts tracepoints" perfctr stat -e nosys:no_event true
	refused 2 "rNNN" perfctr stat -e 0x1a8 true
}

run_tests \
	a_misspelt_subcommand_gets_a_suggestion \
	every_option_in_the_help_is_in_the_manual \
	every_builtin_metric_is_in_the_docs \
	bad_values_are_named \
	each_limit_holds_in_little_memory_and_time \
	unknown_names_get_advice \
	options_that_clash_are_refused
