# SPDX-License-Identifier: LGPL-2.1-or-later
# The Java binding, if there is a JDK. Its headers are the same for both CPUs.
JAVA_HOME ?= $(patsubst %/bin/javac,%,$(realpath $(shell command -v javac)))

ifneq ($(and $(wildcard $(JAVA_HOME)/include/jni.h),$(if $(UNAVAILABLE),,yes)),)
JAR := $(OUT)/share/java/perfctr.jar

# It calls nothing in libc, but Debian wants every library to name it.
$(call library,perfctr-jni,1,lib/adapters/java/jni.c,-lperfctr-profile -Xlinker --no-as-needed,\
	lib/adapters/java/exports.map)
$(OBJ)/lib/adapters/java/%.o: COMPILE += -isystem $(JAVA_HOME)/include \
	-isystem $(JAVA_HOME)/include/linux

$(JAR): lib/adapters/java/com/intel/sea/IntelSEAPI.java
	$(call step,JAVAC) mkdir -p $(@D) && \
		$(JAVA_HOME)/bin/javac --release 8 -Xlint:all,-options -Werror \
			-d $(OBJ)/lib/adapters/java/classes $< && \
		$(JAVA_HOME)/bin/jar cf $@ -C $(OBJ)/lib/adapters/java/classes com

user: $(JAR)

install:: $(JAR)
	install -Dm 644 $(JAR) -t $(DESTDIR)$(PREFIX)/share/java
endif
