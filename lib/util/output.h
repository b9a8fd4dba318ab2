/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * The owner of output paths. A result appears whole or not at all, and only in
 * place of an earlier result of its kind. Runs that overlap and share a name
 * get NAME, NAME.1, NAME.2 and so on. Links and devices are written through.
 *
 *	if (output_open(&output, name, &output_text, inputs))
 *		return fail("%s", output.message);
 *	measure, and write to output.stream; on failure, output_discard()
 *	if (output_close(&output))
 *		return fail("%s", output.message);
 *	if (output.diverted)
 *		warn_user("%s", output.message);
 *
 * Calls that can fail return a negative errno, and set the message.
 */
#ifndef PERFCTR_UTIL_OUTPUT_H
#define PERFCTR_UTIL_OUTPUT_H

#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/**
 * struct output_kind - what an output holds
 * @name: for messages: "a recording".
 * @matches: whether the file or directory at @path, not empty, is of this kind.
 * @is_in_use: or NULL; whether a program still writes it, though its run is over.
 * @private: it holds the program's text, so only its owner may read it.
 * @keeps_old: the result that it replaces becomes NAME.old.
 * @seeks: the writer seeks, so a pipe gets the result when it is complete.
 * @directory: it has no stream, and must have @keeps_old.
 */
struct output_kind {
	const char *name;
	bool (*matches)(const char *path);
	bool (*is_in_use)(const char *path);
	bool private;
	bool keeps_old;
	bool seeks;
	bool directory;
};

extern const struct output_kind output_text, output_private_text;

/**
 * struct output - one result on its way to a path
 * @stream: where to write. Its descriptor is closed on exec.
 * @path: absolute and without links, unless the output is a device.
 * @name: the path as the user would put it, for messages.
 * @diverted: another run had the name, so @path has a number. Tell the user.
 * @published: the result has taken its place.
 * @message: why a call failed, or else where a diverted result is.
 */
struct output {
	FILE *stream;
	char path[PATH_MAX];
	char name[PATH_MAX];
	bool diverted;
	bool published;
	char message[2 * PATH_MAX + 128];

	/* private: */
	const struct output_kind *kind;
	enum {
		OUTPUT_CLOSED,
		OUTPUT_RENAMED, /* the draft takes the name */
		OUTPUT_IN_PLACE, /* the draft is copied into @fd */
		OUTPUT_SPOOLED, /* the draft is sent to @fd at the end */
		OUTPUT_DIRECT,
		OUTPUT_DIRECTORY, /* @fd locks it; @draft is the last result */
	} method;
	int fd;
	char draft[PATH_MAX];
	struct stat found; /* at @path when it was claimed; no links if nothing */
};

/**
 * output_open() - claim a path, before the work begins
 * @name: as the user gave it. For a file, "-" is standard output.
 * @inputs: NULL, or paths that end with NULL. These and standard input are
 * never replaced. A command's argv will do.
 *
 * What is at the path stays as it is until the result is published. A directory
 * must be there to be written in, so it is created at once, and
 * output_discard() puts the last one back.
 *
 * Return: 0 or a negative errno. -EEXIST means that something else is in the way.
 */
int output_open(struct output *output, const char *name,
		const struct output_kind *kind, char *const inputs[]);

/* Whether the file @name or NAME.old is one of @inputs, or standard input. */
bool output_would_replace(const char *name, char *const inputs[]);

/*
 * Publishes early, for a result that is of use while it grows: a recording, a
 * trace, intervals. Other runs keep off it until it is closed.
 */
int output_publish(struct output *output);

/* Publishes, unless a write has failed, and releases everything. */
int output_close(struct output *output);

/*
 * Releases everything, and takes back what is not yet published. It
 * does nothing to an output that is closed or all zeroes.
 */
void output_discard(struct output *output);

/* Returns the descriptor of a nameless file in TMPDIR, or a negative errno. */
int output_open_temporary(void);

/* Whether it is written through a descriptor, and has no file beside it. */
bool output_is_device(const struct output *output);

/* The descriptors that it holds, with -1 for none. */
void output_descriptors(const struct output *output, int descriptors[2]);

#endif
