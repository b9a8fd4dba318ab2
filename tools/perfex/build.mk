# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,bin/perfex,$(wildcard tools/perfex/*.c lib/util/output*.c) lib/util/quote.c \
	lib/util/process_status.c $(signal_sources),-lperfctr)
