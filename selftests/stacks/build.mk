# SPDX-License-Identifier: LGPL-2.1-or-later
$(call program,tests/stacks/scene,selftests/stacks/scene.cc,)
$(call program,tests/stacks/framed,selftests/stacks/framed.cc,)
$(OBJ)/selftests/stacks/scene.o: COMPILE += -O2 -g -fomit-frame-pointer
$(OBJ)/selftests/stacks/framed.o: COMPILE += -O2 -g -fno-omit-frame-pointer
