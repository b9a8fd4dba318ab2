/* SPDX-License-Identifier: LGPL-2.1-or-later */
/*
 * Classic programs include this file for the event codes of the K7, K8 and
 * Pentium 4. Those CPUs have no event lists here, so it defines none;
 * "perfctr list" shows the events of the machine at hand.
 */
