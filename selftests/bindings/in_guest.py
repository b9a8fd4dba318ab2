# SPDX-License-Identifier: LGPL-2.1-or-later
"""For an exact guest. Prints a name and a value on each line, for counts.py to judge."""
import os
import sys
import threading

import perfctr


def spin(times=1):
    for _ in range(times):
        for _ in range(10000):
            pass


def counted(work, **options):
    with perfctr.count("instructions", **options) as counts:
        work()
    return counts.value


def in_thread(work):
    thread = threading.Thread(target=work)
    thread.start()
    thread.join()


def refusal(work):
    try:
        work()
    except perfctr.Error as error:
        return error.strerror


@perfctr.region("decorated")
def nothing():
    pass


def regions():
    kept = perfctr.region("kept")
    for _ in range(1000):
        with perfctr.region("empty"):
            pass
        with kept:
            pass
        nothing()
    with perfctr.region("spin"):
        spin()


def sets():
    with perfctr.count("instructions") as counts:
        pass
    print("empty", counts["instructions"])
    spin(10)
    print("once", counted(spin))
    with perfctr.count("instructions, PAPI_TOT_CYC", "page-faults") as counts:
        spin()
        print("running", counts["instructions"])
        counts.pause()
        spin(5)
        counts.resume()
        spin()
    spin()
    print("twice", counts["instructions"])
    print("names", *counts)
    print("statuses", *(reading.status for reading in counts.readings().values()))
    print("beside_thread", counted(lambda: in_thread(lambda: spin(10))))
    print("process", counted(lambda: in_thread(lambda: spin(10)), process=True))

    made_here = perfctr.count("instructions")

    def enter_there():
        with made_here:
            spin(3)

    in_thread(enter_there)
    print("entered_there", made_here.value)
    with made_here:
        print("nested", refusal(made_here.__enter__))

    many = [f"instructions/name=copy{number}/" for number in range(12)]
    print("too_many", refusal(perfctr.count(*many).__enter__))
    with perfctr.count(*many, multiplex=True) as counts:
        spin(50)
    print("estimate", counts["copy11"])
    print("estimate_status", counts.readings()["copy11"].status)
    with perfctr.count(*many, multiplex=True) as counts:
        pass
    print("no_turn", *{refusal(lambda name=name: counts[name]) for name in counts} - {None})

    sys.stdout.flush()
    with perfctr.count("instructions") as counts:
        child = os.fork()
        spin(1 if child else 10)
    if not child:
        print("inherited", refusal(lambda: counts.value))
        print("child", counted(lambda: spin(2)), flush=True)
        os._exit(0)
    os.wait()
    print("parent", counts.value)

    before = os.listdir("/proc/self/fd")
    for _ in range(20):
        refusal(lambda: counted(lambda: perfctr.count("nonsense")))
    print("leaked", len(os.listdir("/proc/self/fd")) - len(before))


{"regions": regions, "sets": sets}[sys.argv[1]]()
