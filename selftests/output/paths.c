// SPDX-License-Identifier: LGPL-2.1-or-later
/* Each test runs in an empty directory, and ends by listing what is in it. */
#include "lib/util/output.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>

#include "kselftest_harness.h"

static const char *contents(const char *path)
{
	static char text[256];
	int fd = open(path, O_RDONLY);

	memset(text, 0, sizeof(text));
	if (read(fd, text, sizeof(text) - 1) < 0)
		strcpy(text, "(nothing)");
	close(fd);
	return text;
}

static void put_bytes(const char *path, const char *bytes, size_t size)
{
	FILE *file = fopen(path, "w");

	fwrite(bytes, 1, size, file);
	fclose(file);
}

#define put(path, text) put_bytes(path, text, sizeof(text) - 1)

static const char *listing(void)
{
	static char text[1024];
	struct dirent **entries;
	int count = scandir(".", &entries, NULL, alphasort);
	char *end = text;

	*end = '\0';
	for (int i = 0; i < count; free(entries[i++]))
		if (strspn(entries[i]->d_name, ".") <
		    strlen(entries[i]->d_name))
			end += sprintf(end, "%s%s", end > text ? " " : "",
				       entries[i]->d_name);
	free(entries);
	return text;
}

static mode_t mode_of(const char *path)
{
	struct stat status;

	return lstat(path, &status) ? 0 : status.st_mode;
}

static bool is_log(const char *path)
{
	return !strncmp(contents(path), "LOG", 3);
}

static bool is_album(const char *path)
{
	char page[PATH_MAX];

	snprintf(page, sizeof(page), "%s/page", path);
	return mode_of(page);
}

static const struct output_kind log_kind = {
	.name = "a log",
	.matches = is_log,
	.private = true,
	.keeps_old = true,
	.seeks = true,
};

static const struct output_kind album_kind = {
	.name = "an album",
	.matches = is_album,
	.private = true,
	.keeps_old = true,
	.directory = true,
};

static struct output first, second, third;

static int begin(struct output *output, const char *name,
		 const struct output_kind *kind, const char *text)
{
	char page[PATH_MAX + 8];
	int error = output_open(output, name, kind, NULL);

	if (error)
		return error;
	snprintf(page, sizeof(page), "%s/page", output->path);
	if (kind->directory)
		put_bytes(page, text, strlen(text));
	else
		fputs(text, output->stream);
	return 0;
}

static int save(const char *name, const struct output_kind *kind,
		const char *text)
{
	int error = begin(&third, name, kind, text);

	return error ? error : output_close(&third);
}

FIXTURE(output)
{
	char directory[32];
};

FIXTURE_SETUP(output)
{
	umask(022);
	strcpy(self->directory, "/tmp/output.XXXXXX");
	ASSERT_NE(NULL, mkdtemp(self->directory));
	ASSERT_EQ(0, chdir(self->directory));
}

FIXTURE_TEARDOWN(output)
{
	char command[64];

	snprintf(command, sizeof(command), "rm -r %s", self->directory);
	EXPECT_EQ(0, system(command));
}

TEST_F(output, appears_whole_or_not_at_all)
{
	put("f", "old");
	ASSERT_EQ(0, begin(&first, "f", &output_text, "half"));
	fflush(first.stream);
	EXPECT_STREQ("old", contents("f"));
	output_discard(&first);
	EXPECT_STREQ("old", contents("f"));
	EXPECT_EQ(0, save("f", &output_text, "new"));
	EXPECT_STREQ("new", contents("f"));
	EXPECT_STREQ("f", listing());
}

TEST_F(output, a_failed_write_replaces_nothing)
{
	struct rlimit limit, small;

	put("f", "old");
	signal(SIGXFSZ, SIG_IGN);
	getrlimit(RLIMIT_FSIZE, &limit);
	small = (struct rlimit){ 4, limit.rlim_max };
	setrlimit(RLIMIT_FSIZE, &small);
	save("f", &output_text, "too long");
	setrlimit(RLIMIT_FSIZE, &limit);
	EXPECT_STREQ("cannot write f: File too large; name another output",
		     third.message);
	EXPECT_STREQ("old", contents("f"));
	EXPECT_STREQ("f", listing());
	EXPECT_EQ(-ENOSPC, save("/dev/full", &output_text, "x"));
}

TEST_F(output, the_programs_text_is_private)
{
	put("was_public", "old");
	save("was_public", &output_private_text, "x");
	save("counts", &output_text, "x");
	save("album", &album_kind, "x");
	EXPECT_EQ(S_IFREG | 0600, (int)mode_of("was_public"));
	EXPECT_EQ(S_IFREG | 0644, (int)mode_of("counts"));
	EXPECT_EQ(S_IFDIR | 0700, (int)mode_of("album"));
	save("was_public", &output_text, "x");
	EXPECT_EQ(S_IFREG | 0600, (int)mode_of("was_public"));
}

TEST_F(output, another_kind_of_file_stays)
{
	put("binary", "PERFILE2\0");
	put("script", "#!/bin/sh");
	put("notes", "notes");
	mkdir("home", 0777);
	put("home/notes", "notes");
	EXPECT_EQ(-EEXIST, save("binary", &output_text, "x"));
	EXPECT_EQ(-EEXIST, save("script", &output_text, "x"));
	EXPECT_EQ(-EISDIR, save("home", &output_text, "x"));
	EXPECT_EQ(-EEXIST, save("home", &album_kind, "x"));
	EXPECT_EQ(-EEXIST, save("notes", &album_kind, "x"));
	EXPECT_EQ(-EEXIST, save("notes", &log_kind, "LOG"));
	EXPECT_STREQ(
		"notes exists and is not a log; name another output, or remove it",
		third.message);
	EXPECT_STREQ("notes", contents("notes"));
	EXPECT_STREQ("binary home notes script", listing());
}

TEST_F(output, an_input_stays)
{
	char *inputs[] = { "missing", "./in", NULL };

	put("in", "data");
	ASSERT_EQ(0, symlink("in", "link"));
	EXPECT_EQ(-EEXIST, output_open(&first, "link", &output_text, inputs));
	dup2(open("in", O_RDONLY), STDIN_FILENO);
	EXPECT_EQ(-EEXIST, save("in", &output_text, "x"));
	EXPECT_STREQ("data", contents("in"));
}

TEST_F(output, the_last_result_becomes_old_unless_that_is_foreign)
{
	save("f", &log_kind, "LOG 1");
	save("f", &log_kind, "LOG 2");
	save("f", &log_kind, "LOG 3");
	EXPECT_STREQ("LOG 2", contents("f.old"));
	put("f.old", "notes");
	EXPECT_EQ(-EEXIST, save("f", &log_kind, "LOG 4"));
	EXPECT_STREQ("LOG 3", contents("f"));
	EXPECT_STREQ("notes", contents("f.old"));
	EXPECT_STREQ("f f.old", listing());
}

TEST_F(output, a_directory_is_replaced_or_put_back)
{
	save("d", &album_kind, "1");
	save("d/", &album_kind, "2");
	save("d", &album_kind, "3");
	ASSERT_EQ(0, output_open(&first, "d", &album_kind, NULL));
	EXPECT_STREQ("(nothing)", contents("d/page"));
	output_discard(&first);
	ASSERT_EQ(0, output_open(&first, "new", &album_kind, NULL));
	output_discard(&first);
	EXPECT_STREQ("3", contents("d/page"));
	EXPECT_STREQ("2", contents("d.old/page"));
	EXPECT_STREQ("d d.old", listing());
}

TEST_F(output, runs_that_overlap_keep_their_results)
{
	put("f.1", "somebody's");
	ASSERT_EQ(0, begin(&first, "f", &log_kind, "LOG 1"));
	ASSERT_EQ(0, output_publish(&first));
	ASSERT_EQ(0, begin(&second, "f", &log_kind, "LOG 2"));
	EXPECT_EQ(0, output_close(&first));
	/* The name is free again, but the second run is not over. */
	EXPECT_EQ(0, save("f", &log_kind, "LOG 3"));
	EXPECT_EQ(0, output_close(&second));
	EXPECT_FALSE(first.diverted);
	EXPECT_TRUE(second.diverted);
	EXPECT_STREQ("another run has f, so this result is in f.2",
		     second.message);
	EXPECT_STREQ("LOG 1", contents("f"));
	EXPECT_STREQ("LOG 2", contents("f.2"));
	EXPECT_STREQ("LOG 3", contents("f.3"));
	EXPECT_STREQ("f f.1 f.2 f.3", listing());
}

TEST_F(output, racing_runs_get_a_directory_each)
{
	int opened[2], leave[2], status;
	char byte;

	ASSERT_EQ(0, pipe(opened) | pipe(leave));
	for (int i = 0; i < 8; i++) {
		if (fork())
			continue;
		status = begin(&first, "d", &album_kind, "x");
		close(opened[1]);
		close(leave[1]);
		_exit(read(leave[0], &byte, 1) || status ||
		      output_close(&first));
	}
	close(opened[1]);
	ASSERT_EQ(0, read(opened[0], &byte, 1));
	close(leave[1]);
	while (wait(&status) > 0)
		EXPECT_EQ(0, status);
	EXPECT_STREQ("d d.1 d.2 d.3 d.4 d.5 d.6 d.7", listing());
}

TEST_F(output, what_appears_meanwhile_stays)
{
	ASSERT_EQ(0, begin(&first, "f", &output_text, "ours"));
	put("f", "the program's");
	EXPECT_EQ(0, output_close(&first));
	EXPECT_STREQ("the program's", contents("f"));
	EXPECT_STREQ("ours", contents(first.name));
	EXPECT_STREQ("f f.1", listing());
}

TEST_F(output, a_killed_run_leaves_nothing_in_the_way)
{
	if (!fork())
		_exit(begin(&first, "f", &output_text, "half"));
	wait(NULL);
	EXPECT_EQ(0, save("f", &output_text, "whole"));
	EXPECT_STREQ("f", listing());
}

TEST_F(output, links_are_written_through)
{
	mkdir("sub", 0777);
	ASSERT_EQ(0, symlink("target", "sub/link") | symlink("sub/link", "f"));
	save("f", &log_kind, "LOG 1");
	save("f", &log_kind, "LOG 2");
	EXPECT_TRUE(S_ISLNK(mode_of("f")) && S_ISLNK(mode_of("sub/link")));
	EXPECT_STREQ("LOG 2", contents("sub/target"));
	EXPECT_STREQ("LOG 1", contents("sub/target.old"));

	put("one", "a longer text");
	ASSERT_EQ(0, link("one", "two"));
	ASSERT_EQ(0, begin(&first, "one", &output_text, "new"));
	ASSERT_EQ(0, output_publish(&first));
	fputs("er", first.stream);
	EXPECT_EQ(0, output_close(&first));
	EXPECT_STREQ("newer", contents("two"));
	EXPECT_STREQ("f one sub two", listing());
}

TEST_F(output, descriptors_are_written_through)
{
	char name[32], got[8] = "";
	int ends[2];

	put("f", "1");
	sprintf(name, "/dev/fd/%d", open("f", O_WRONLY | O_APPEND));
	EXPECT_EQ(0, save(name, &output_text, "2"));
	EXPECT_STREQ("12", contents("f"));

	ASSERT_EQ(0, pipe(ends));
	sprintf(name, "/dev/fd/%d", ends[1]);
	ASSERT_EQ(0, begin(&first, name, &log_kind, "LOG ?"));
	ASSERT_EQ(0, output_publish(&first));
	EXPECT_EQ(1, pwrite(fileno(first.stream), "1", 1, 4));
	EXPECT_EQ(0, output_close(&first));
	EXPECT_EQ(5, read(ends[0], got, sizeof(got)));
	EXPECT_STREQ("LOG 1", got);
}

TEST_HARNESS_MAIN
