import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;

/** Dumps a heap that holds one linked list.
 *  usage: Chain LINKS OUT.hprof */
public class Chain {
    record Link(Link next, int value) { }
    static Link head;

    public static void main(String[] args) throws Exception {
        for (int i = Integer.parseInt(args[0]); i > 0; i--) head = new Link(head, i);
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class).dumpHeap(args[1], true);
    }
}
