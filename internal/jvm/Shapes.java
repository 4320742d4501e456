import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.util.*;
import java.util.concurrent.*;
import javax.management.ObjectName;

/** Fills a heap with objects of many shapes, dumps it, and prints the JVM's own histogram.
 *  usage: Shapes OUT.hprof */
public class Shapes {
    static class Pair { int number; short[] data; }
    static class Flag { boolean set; }
    static class Stamp extends Flag { long time; }
    static class Tagged extends Stamp { byte tag; Object owner; }
    static class Counted extends Tagged { short count; double weight; }
    static class Worker extends Thread { int jobs; }
    static class Foreman extends Worker { long shift; boolean busy; }
    static class Loader extends ClassLoader { }

    static final List<Object> KEPT = new ArrayList<>();
    static final CountDownLatch NEVER = new CountDownLatch(1);

    static int descend(int depth, CountDownLatch ready) {
        if (depth > 0) return descend(depth - 1, ready) + 1;
        ready.countDown();
        try { NEVER.await(); } catch (InterruptedException e) { }
        return 0;
    }

    static void parkVirtualThreads(int count) throws Exception {
        if (Arrays.stream(Thread.class.getMethods()).noneMatch(m -> m.getName().equals("startVirtualThread"))) return;
        CountDownLatch ready = new CountDownLatch(count);
        for (int i = 0; i < count; i++) {
            int depth = 7 * i;
            Runnable task = () -> descend(depth, ready);
            Thread.class.getMethod("startVirtualThread", Runnable.class).invoke(null, task);
        }
        ready.await();
        Thread.sleep(200);
    }

    /** These are made only under contention, or inside the JDK. */
    static void keepPaddedObjects() throws Exception {
        Class<?> type = Class.forName("sun.misc.Unsafe");
        java.lang.reflect.Field unsafe = type.getDeclaredField("theUnsafe");
        unsafe.setAccessible(true);
        for (String name : new String[] {
            "util.concurrent.ConcurrentHashMap$CounterCell", "util.concurrent.atomic.Striped64$Cell", "util.concurrent.Exchanger$Node",
            "util.concurrent.Exchanger$Slot", "util.concurrent.ForkJoinPool", "util.concurrent.ForkJoinPool$WorkQueue",
            "util.concurrent.SubmissionPublisher$BufferedSubscription", "lang.StackFrameInfo", "lang.invoke.MutableCallSite",
        }) {
            try {
                KEPT.add(type.getMethod("allocateInstance", Class.class).invoke(unsafe.get(null), Class.forName("java." + name)));
            } catch (ClassNotFoundException notInThisVersion) { }
        }
    }

    static String histogram() throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(new ObjectName("com.sun.management:type=DiagnosticCommand"),
            "gcClassHistogram", new Object[] {null}, new String[] {String[].class.getName()});
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < 1000; i++) {
            Collections.addAll(KEPT, new Pair(), new short[i % 9], new Flag(), new Stamp(), new Tagged(), new Counted(), new Object(),
                new Pair[i % 5], new double[i % 3], new float[i % 4], new byte[i % 17]);
        }
        Collections.addAll(KEPT, new Worker(), new Foreman(), new Loader(), new InternalError());
        keepPaddedObjects();
        parkVirtualThreads(50);
        HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        histogram();
        String histogram = histogram();
        vm.dumpHeap(args[0], true);
        System.out.print(histogram);
    }
}
