#!/usr/bin/python3 -B
# SPDX-License-Identifier: LGPL-2.1-or-later
"""Libraries that have ITT as Debian ships them, and Java."""
from support import *

JAR = BUILD / "share/java/perfctr.jar"


def test_onednn_has_a_task_for_each_thread_and_execution():
    not_under_asan()
    run("cc", HERE / "onednn.c", "-ldnnl")
    trace("./a.out", OMP_NUM_THREADS="4", options=["--memory", "--stacks"])
    assert [(row["domain"], row["name"], row["calls"]) for row in rows("--threads")] == [
        ("dnnl::primitive::execute", "eltwise", "3")] * 4
    assert "dnnl_primitive_execute" in [
        frame["function"] for event in chrome() if event["ph"] == "X" for frame in event["args"]["stack"]]


def test_openmp_has_a_frame_for_each_parallel_region():
    not_under_asan()
    run("cc", "-fopenmp", HERE / "openmp.c", "-l:libomp.so.5")
    trace("./a.out")
    assert [(row["kind"], row["calls"]) for row in rows() if "$omp$parallel" in row["name"]] == [("frame", "5")]


def test_java_records_and_does_nothing_without_a_collector():
    not_under_asan()
    java = "java", "-Xcheck:jni", "-XX:TieredStopAtLevel=1", "-cp", f"{JAR}:.", "Client"
    run("javac", "-J-XX:TieredStopAtLevel=1", "-cp", JAR, "-d", ".", HERE / "Client.java")
    alone = run(*java)
    assert (alone.stdout, alone.stderr) == ("0\n", "")
    now = trace(*java).stdout.strip()
    found = items()
    assert [(item["kind"], item["name"], item["value"]) for item in found] == [
        ("marker", "mark", ""), ("counter", "level", "2.5"), ("task", "日本 😀", ""),
        ("relation", "worker", "child of 日本 😀"), ("task", "worker", ""), ("task", "kernel", ""), ("task", "", "")]
    assert only(found, name="kernel", thread="queue", begin_ns=now, ns="5000", domain="java")
    assert only(chrome(), name="mark")["s"] == "p"


run_tests(globals())
