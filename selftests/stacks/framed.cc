// SPDX-License-Identifier: LGPL-2.1-or-later
// The same program, for other flags.
#include "scene.cc"
