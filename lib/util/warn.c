// SPDX-License-Identifier: LGPL-2.1-or-later
#include "warn.h"

#include <errno.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "quote.h"

static struct stat first_stderr;
static bool is_noted, had_stderr;

/* Another constructor of the same priority may warn before this one has run. */
static __attribute__((constructor(101))) void note_stderr(void)
{
	/* From perfctr trace, which saw it before the program could replace it. */
	const char *given = secure_getenv("PERFCTR_STDERR");
	int error = errno;

	if (is_noted)
		return;
	is_noted = true;
	if (given && secure_getenv("PERFCTR_TRACE"))
		had_stderr = sscanf(given, "%lu,%lu", &first_stderr.st_dev,
				    &first_stderr.st_ino) == 2;
	else
		had_stderr = !fstat(STDERR_FILENO, &first_stderr);
	errno = error;
}

bool warn_has_stderr(void)
{
	struct stat now;

	note_stderr();
	return had_stderr && !fstat(STDERR_FILENO, &now) &&
	       now.st_dev == first_stderr.st_dev &&
	       now.st_ino == first_stderr.st_ino;
}

/* The signal that a failed write raises is not for the program. */
static void write_line(const char *who, const char *line)
{
	sigset_t ours, before, pending;

	sigemptyset(&ours);
	sigaddset(&ours, SIGPIPE);
	sigaddset(&ours, SIGXFSZ);
	pthread_sigmask(SIG_BLOCK, &ours, &before);
	sigpending(&pending);
	if (dprintf(STDERR_FILENO, "%s: %s\n", who, line) < 0) {
		if (errno != EPIPE || sigismember(&pending, SIGPIPE))
			sigdelset(&ours, SIGPIPE);
		if (errno != EFBIG || sigismember(&pending, SIGXFSZ))
			sigdelset(&ours, SIGXFSZ);
		sigtimedwait(&ours, NULL, &(struct timespec){ 0 });
	}
	pthread_sigmask(SIG_SETMASK, &before, NULL);
}

void warn_as(const char *who, const char *format, ...)
{
	char message[768], line[sizeof(message)] = "";
	int error = errno;
	va_list arguments;
	FILE *out;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	out = warn_has_stderr() ? fmemopen(line, sizeof(line) - 1, "w") : NULL;
	if (out) {
		quote_terminal(out, message);
		fclose(out);
		write_line(who, line);
	}
	errno = error;
}
