# SPDX-License-Identifier: LGPL-2.1-or-later
# The demangler alone, so that profiled programs need not load libstdc++.
$(OUT)/lib/libperfctr-profile.so.1: private LINK += -u __cxa_demangle -lsupc++
