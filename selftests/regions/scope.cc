// SPDX-License-Identifier: LGPL-2.1-or-later
#define PERFCTR_DOMAIN "c++"
#include <perfctr/regions.h>
#include <string>

template <typename Error> static void fail()
{
	PERFCTR_REGION(__func__);

	throw Error();
}

static inline void named(const std::string &name)
{
	PERFCTR_REGION((name + "!").c_str());
}

int main(int argc, char **argv)
{
	PERFCTR_REGION("main");

	try {
		fail<int>();
	} catch (int) {
		PERFCTR_REGION("recover");
	}
	while (--argc)
		named(*++argv);
}
