# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=sh
# How the guest compiles the module. Emulated, gcc takes some twenty times as long,
# so the guest's own gcc first fills a cache at full speed, in a chroot.
export MAKEFLAGS='CC=ccache\ gcc-12 KCFLAGS=-g0 CONFIG_DEBUG_INFO_BTF_MODULES='
export CCACHE_DIR=/opt/ccache CCACHE_DEPEND=1 CCACHE_NOCOMPRESS=1
export CCACHE_SLOPPINESS=locale,include_file_ctime,include_file_mtime
