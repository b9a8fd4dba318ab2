// SPDX-License-Identifier: LGPL-2.1-or-later
import com.intel.sea.IntelSEAPI;

/** Calls each method of the binding. */
public class Client {
    public static void main(String[] arguments) throws InterruptedException {
        IntelSEAPI itt = new IntelSEAPI("java");
        long now = itt.getTime();
        Thread worker = new Thread(() -> {
            itt.taskBegin("worker", 2, 1);
            itt.taskEnd();
        });

        itt.taskBegin("\u65e5\u672c \ud83d\ude00", 1, 0);
        itt.marker("mark", IntelSEAPI.Scope.Process, 0, 0);
        itt.counter("level", 2.5, 0);
        itt.taskEnd();
        worker.start();
        worker.join();
        itt.track("GPU", "queue");
        itt.taskSubmit("kernel", now, 5000, 0, 0);
        itt.track();
        itt.taskBegin(null, 0, 0);
        itt.taskEnd();
        itt.taskEnd();
        System.out.println(now);
    }
}
