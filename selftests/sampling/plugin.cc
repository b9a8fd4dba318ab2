// SPDX-License-Identifier: LGPL-2.1-or-later
#include "spin.h"

namespace plugin
{
template <typename T> struct box {
	static void churn(T steps)
	{
		SPIN(steps);
	}
};
} // namespace plugin

extern "C" __attribute__((visibility("default"))) void run_plugin(long steps)
{
	plugin::box<long>::churn(steps);
}

extern "C" void old_run_plugin(long steps)
	__attribute__((alias("run_plugin"), visibility("default")));
