// SPDX-License-Identifier: LGPL-2.1-or-later
#include "listing.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "message.h"
#include "sysfile.h"

static bool is_same_file(const char *path, const struct stat *file)
{
	struct stat other;

	return !stat(path, &other) && other.st_dev == file->st_dev &&
	       other.st_ino == file->st_ino;
}

static bool is_input(const struct stat *file, char *const inputs[])
{
	while (inputs && *inputs)
		if (is_same_file(*inputs++, file))
			return true;
	return is_same_file("/dev/stdin", file);
}

/* Whatever may be replaced may be added to, and runs need not keep apart. */
static int open_to_append(struct listing *listing, char *const inputs[])
{
	const char *path = listing->path;
	struct stat status;

	if (!stat(path, &status) && S_ISREG(status.st_mode) && status.st_size) {
		if (is_input(&status, inputs))
			return fail("%s is an input; name another output",
				    path);
		if (!access(path, R_OK) && !output_text.matches(path))
			return fail(
				"%s exists and is not %s; name another output, or remove it",
				path, output_text.name);
	}
	listing->stream = fopen(path, "ae");
	return listing->stream ?
		       0 :
		       fail("cannot write %s: %m; name another output", path);
}

int listing_open(struct listing *listing, const struct options *options,
		 char *const inputs[])
{
	listing->format = options->format;
	listing->path = options->output;
	listing->append = options->append;
	if (!listing->path && listing->kind &&
	    listing->kind->matches != output_text.matches &&
	    isatty(STDOUT_FILENO))
		return fail_usage("%s is not text; name a file with -o",
				  listing->kind->name);
	if (!listing->path) {
		listing->stream = listing->uses_stderr ? stderr : stdout;
		return 0;
	}
	if (listing->append && strcmp(listing->path, "-"))
		return open_to_append(listing, inputs);
	if (output_open(&listing->output, listing->path,
			listing->kind ?: &output_text, inputs))
		return fail("%s", listing->output.message);
	listing->stream = listing->output.stream;
	return 0;
}

/* Two runs that find the file empty must not both give it a header. */
static void lock(FILE *stream, short type)
{
	fcntl(fileno(stream), F_OFD_SETLKW, &(struct flock){ .l_type = type });
}

/* A file that an earlier release began has fewer columns, and keeps to them. */
static const char *columns_in_file(FILE *stream, struct result *result,
				   const char *columns)
{
	char path[32], header[1024];
	size_t length;

	snprintf(path, sizeof(path), "/proc/self/fd/%d", fileno(stream));
	sysfile_line(path, header, sizeof(header));
	length = strlen(header);
	if (!strstr(header, ",version") || strncmp(header, columns, length) ||
	    columns[length] != ',')
		return columns;
	return result_keep(result, "%s", header);
}

int listing_write(struct listing *listing, struct result *result,
		  const char *columns)
{
	const char *standard = listing->uses_stderr ? "standard error" :
						      "standard output";
	unsigned int flags = listing->flags |
			     (listing->has_written ? RESULT_CONTINUED : 0);
	struct output *output = &listing->output;
	FILE *stream = listing->stream;
	struct stat status;
	int error;

	if (listing->append || listing->grows)
		flags |= RESULT_ONE_LINE;
	if (listing->append) {
		lock(stream, F_WRLCK);
		if (!fstat(fileno(stream), &status) &&
		    S_ISREG(status.st_mode) && status.st_size) {
			flags |= RESULT_CONTINUED;
			columns = columns_in_file(stream, result, columns);
		}
	}
	if (columns)
		result_csv_columns(result, columns);
	error = result_write(result, listing->format, flags, stream);
	result_free(result);
	clearerr(stream);
	listing->has_written = true;
	if (listing->append)
		lock(stream, F_UNLCK);
	if (error)
		listing->error = fail("cannot write to %s: %s",
				      listing->path ?: standard,
				      strerror(-error));
	else if (listing->grows && output->stream && output_publish(output))
		listing->error = fail("%s", output->message);
	return listing->error;
}

int listing_close(struct listing *listing)
{
	struct output *output = &listing->output;

	if (!output->stream) {
		if (listing->path && listing->stream &&
		    fclose(listing->stream) && !listing->error)
			return fail("cannot write to %s: %m", listing->path);
	} else if (listing->error || !listing->has_written) {
		output_discard(output);
	} else if (output_close(output)) {
		return fail("%s", output->message);
	} else if (output->diverted) {
		warn_user("%s", output->message);
	}
	return listing->error;
}

int listing_show(const struct options *options, struct result *result)
{
	struct listing listing = {};
	int error = listing_open(&listing, options, NULL);

	if (error) {
		result_free(result);
		return error;
	}
	listing_write(&listing, result, NULL);
	return listing_close(&listing);
}
