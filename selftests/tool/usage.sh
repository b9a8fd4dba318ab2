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

run_tests \
	a_misspelt_subcommand_gets_a_suggestion \
	every_option_in_the_help_is_in_the_manual \
	every_builtin_metric_is_in_the_docs \
	bad_values_are_named \
	options_that_clash_are_refused
