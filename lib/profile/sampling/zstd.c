// SPDX-License-Identifier: LGPL-2.1-or-later
#include "zstd.h"

#include <zstd.h>

static void *open_stream(void)
{
	return ZSTD_createDStream();
}

static void close_stream(void *stream)
{
	ZSTD_freeDStream(stream);
}

static long expand(void *stream, const char **in, const char *end, char *out,
		   size_t room)
{
	ZSTD_inBuffer input = { *in, end - *in, 0 };
	ZSTD_outBuffer output = { out, room, 0 };

	if (ZSTD_isError(ZSTD_decompressStream(stream, &output, &input)))
		return -1;
	*in += input.pos;
	return output.pos;
}

const struct zstd_calls perfctr_zstd_calls = { open_stream, close_stream,
					       expand };
