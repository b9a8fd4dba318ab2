// SPDX-License-Identifier: LGPL-2.1-or-later
package com.intel.sea;

import java.io.File;

/**
 * Tasks, markers and counters for {@code perfctr trace}, with the methods of
 * Intel SEAPI's class of this name. Without a collector they do nothing.
 *
 * <p>Times are nanoseconds as from {@link #getTime}, and 0 means now. An id of 0
 * means none.
 */
public class IntelSEAPI {
    /** How much of the timeline a marker concerns. */
    public enum Scope { Global, Process, Thread, Task }

    private static final boolean RECORDING = load();

    private final String domain;

    /** Makes an object whose tasks, markers and counters are in a domain. */
    public IntelSEAPI(String domain) {
        this.domain = domain;
    }

    /** Begins a task inside the current one of this thread or its track. */
    public void taskBegin(String name, long id, long parent) {
        if (RECORDING) {
            begin(domain, name, 0, id, parent);
        }
    }

    /** Ends the current task. */
    public void taskEnd() {
        if (RECORDING) {
            end(0);
        }
    }

    /** Records a whole task that began at {@code timestamp}. */
    public void taskSubmit(String name, long timestamp, long dur, long id, long parent) {
        if (RECORDING) {
            long from = timestamp != 0 ? timestamp : now();

            begin(domain, name, from, id, parent);
            end(from + dur);
        }
    }

    /** Records an instant. */
    public void marker(String text, Scope scope, long timestamp, long id) {
        if (RECORDING) {
            mark(domain, text, (scope != null ? scope : Scope.Thread).ordinal() + 1, timestamp, id);
        }
    }

    /** Records a new value of a counter. */
    public void counter(String name, double value, long timestamp) {
        if (RECORDING) {
            count(domain, name, value, timestamp);
        }
    }

    /** Sends this thread's later tasks to a row of their own. */
    public void track(String group, String name) {
        if (RECORDING) {
            setTrack(group, name);
        }
    }

    /** Sends them to the thread's own row again. */
    public void track() {
        track(null, null);
    }

    /** Returns the time on the collector's clock, or 0 without a collector. */
    public long getTime() {
        return RECORDING ? now() : 0;
    }

    /** The native half is installed beside the collector. */
    private static boolean load() {
        String collector = System.getenv("INTEL_LIBITTNOTIFY64");

        if (collector == null || collector.isEmpty()) {
            return false;
        }
        try {
            File directory = new File(collector).getAbsoluteFile().getParentFile();

            System.load(new File(directory, "libperfctr-jni.so.1").getPath());
            return start();
        } catch (UnsatisfiedLinkError error) {
            System.err.println("perfctr: Java tasks are not recorded: " + error.getMessage());
            return false;
        }
    }

    private static native boolean start();

    private static native long now();

    private static native void begin(String domain, String name, long time, long id, long parent);

    private static native void end(long time);

    private static native void mark(String domain, String name, int scope, long time, long id);

    private static native void count(String domain, String name, double value, long time);

    private static native void setTrack(String group, String name);
}
