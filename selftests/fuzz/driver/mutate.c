// SPDX-License-Identifier: LGPL-2.1-or-later
/*
 * Runs a target without libFuzzer, on a fixed sequence of mutations of its
 * seeds: the same arguments give the same inputs.
 *
 *	TARGET [INPUTS [RANDOM-SEED]]
 */
#include <err.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <time.h>
#include <unistd.h>

#include "../fuzz.h"

#define DEFAULT_INPUTS 100000
/* Without arguments, a slow target sees only the start of the sequence. */
#define DEFAULT_CPU_SECONDS 1
#define SECONDS_PER_INPUT 60
#define MAX_EDITS 4
#define MAX_SPLICE 64

struct input {
	uint8_t *data;
	size_t size;
};

static struct input *seeds;
static size_t nr_seeds;
static unsigned long current;

static void *resize(void *memory, size_t size)
{
	memory = realloc(memory, size ?: 1);
	if (!memory)
		err(1, "realloc");
	return memory;
}

static struct input copy_of(const void *data, size_t size)
{
	return (struct input){ memcpy(resize(NULL, size), data, size), size };
}

void fuzz_seed(const void *data, size_t size)
{
	seeds = resize(seeds, (nr_seeds + 1) * sizeof(*seeds));
	seeds[nr_seeds++] = copy_of(data, size);
}

static size_t up_to(size_t most)
{
	return random() % (most + 1);
}

/* The allocation stays exact, so that a sanitizer sees a read past its end. */
static void replace(struct input *input, size_t at, size_t removed,
		    const void *data, size_t size)
{
	size_t tail = input->size - at - MIN(removed, input->size - at);
	uint8_t *edited = resize(NULL, at + size + tail);

	memcpy(edited, input->data, at);
	memcpy(edited + at, data, size);
	memcpy(edited + at + size, input->data + input->size - tail, tail);
	free(input->data);
	*input = (struct input){ edited, at + size + tail };
}

static void edit(struct input *input)
{
	const struct input *other = &seeds[up_to(nr_seeds - 1)];
	size_t at = up_to(input->size), from = up_to(other->size);
	size_t length = up_to(MIN(other->size - from, MAX_SPLICE));
	size_t width = 1 << up_to(3);
	uint64_t value = random();

	switch (up_to(7)) {
	case 0:
		if (at < input->size)
			input->data[at] ^= 1 << value % 8;
		break;
	case 1:
		replace(input, at, up_to(1), &value, 1);
		break;
	case 2:
		/* A number next to a power of two, or its negative. */
		value = (1ULL << value % (8 * width)) + up_to(2) - 1;
		value = up_to(1) ? value : -value;
		replace(input, at & -width, width, &value, width);
		break;
	case 3:
		replace(input, at & -width, width, "", 0);
		break;
	case 4:
		replace(input, at, input->size, "", 0);
		break;
	case 5:
		replace(input, at, 0, other->data + from, length);
		break;
	default:
		replace(input, at, length, other->data + from, length);
	}
}

static void name_the_input(int number)
{
	dprintf(STDERR_FILENO, "stopped at input %lu\n", current + 1);
	signal(number, SIG_DFL);
	raise(number);
}

int main(int argc, char **argv)
{
	unsigned long inputs = argc > 1 ? atol(argv[1]) : DEFAULT_INPUTS;

	fuzz_seeds();
	fuzz_seed_found();
	if (!nr_seeds)
		errx(1, "fuzz_seeds() gave no input");
	srandom(argc > 2 ? atoi(argv[2]) : 1);
	signal(SIGABRT, name_the_input);
	signal(SIGALRM, name_the_input);
	for (; current < inputs; current++) {
		const struct input *seed = &seeds[current % nr_seeds];
		struct input input = copy_of(seed->data, seed->size);
		size_t edits = current < nr_seeds ? 0 :
						    1 + up_to(MAX_EDITS - 1);

		while (edits--)
			edit(&input);
		alarm(SECONDS_PER_INPUT);
		LLVMFuzzerTestOneInput(input.data, input.size);
		free(input.data);
		if (argc == 1 && current >= nr_seeds &&
		    clock() > DEFAULT_CPU_SECONDS * CLOCKS_PER_SEC)
			break;
	}
	return 0;
}
