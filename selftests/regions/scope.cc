// SPDX-License-Identifier: LGPL-2.1-or-later
#define PERFCTR_DOMAIN "c++"
#include <perfctr/regions.h>

template <typename Error> static void fail()
{
	PERFCTR_REGION(__func__);

	throw Error();
}

int main()
{
	PERFCTR_REGION("main");

	try {
		fail<int>();
	} catch (int) {
		PERFCTR_REGION("recover");
	}
}
