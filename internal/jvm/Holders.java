import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.SoftReference;
import java.util.*;
import java.util.concurrent.*;

/** Dumps a heap before and after it leaks in four ways that are spread over threads, or held loosely.
 *  usage: Holders BEFORE.hprof AFTER.hprof */
public class Holders {
    record AuditEvent(byte[] text) { }
    record Request(byte[] body) { }
    record Image(int[] pixels) { }

    static class Connection {
        final byte[] buffer = new byte[4000];

        @SuppressWarnings({"deprecation", "removal"})
        protected void finalize() { waitForEver(this); }
    }

    static final ThreadLocal<List<AuditEvent>> TRAIL = ThreadLocal.withInitial(ArrayList::new);
    static final Map<Integer, SoftReference<Image>> IMAGES = new HashMap<>();
    static final Semaphore WAITING = new Semaphore(0);

    static void waitForEver(Object with) {
        WAITING.release();
        new Semaphore(0).acquireUninterruptibly();
        System.out.println(with);
    }

    static void serve() {
        Request request = new Request(new byte[100_000]);
        waitForEver(request);
        System.out.println(request);
    }

    /** Virtual threads are in dumps, with their locals, from Java 22. */
    static void start(Runnable task) throws Exception {
        if (Runtime.version().feature() < 22) new Thread(task).start();
        else Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
    }

    static void audit(ExecutorService worker, int events) throws Exception {
        worker.submit(() -> { for (int i = 0; i < events; i++) TRAIL.get().add(new AuditEvent(new byte[1000])); }).get();
    }

    public static void main(String[] args) throws Exception {
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        List<ExecutorService> workers = new ArrayList<>();
        for (int i = 0; i < 23; i++) {
            String name = "worker-" + i;
            workers.add(Executors.newSingleThreadExecutor(task -> new Thread(task, name)));
            audit(workers.get(i), 1);
        }
        vm.dumpHeap(args[0], true);

        for (int i = 0; i < workers.size(); i++) audit(workers.get(i), i < 3 ? 1500 : 25);
        for (int i = 0; i < 40; i++) start(Holders::serve);
        for (int i = 0; i < 300; i++) IMAGES.put(i, new SoftReference<>(new Image(new int[2500])));
        for (int i = 0; i < 500; i++) new Connection();
        System.gc();
        WAITING.acquire(41);
        vm.dumpHeap(args[1], true);
        Runtime.getRuntime().halt(0);
    }
}
