package io.jfabric.standin;

import com.sun.jna.Function;
import com.sun.jna.NativeLibrary;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A stand-in for libibverbs, whose cards reach each other within one process and take no time. It has what Soft-RoCE lacks:
 *
 * <pre>
 * ib_0:1    down                    ib_0:2    LID 11, MTU 4096, partitions 0x7fff, none, 0xffff and 0x8002
 * ib_1:2    without subnet manager  ib_1:1    LID 12, MTU 1024, partitions 0xffff, 0x8002 and 0x8003
 * roce_1:2  down                    roce_0    MTU 4096; fe80::15, 2001:db8::15 and 192.0.2.21, each in v1 and v2
 * iwarp_0   iWARP                   roce_1:1  MTU 1024; the same with 16 and 22, behind a router
 * </pre>
 *
 * <p>The card ib_0 has 128 KiB of its own memory. The stand-in checks the fields of each change of state, routes, partitions, sequence numbers, MTUs, keys and the order of closing. One error
 * ends both queue pairs, and destroying one removes its completions. A queue that overruns aborts the process.
 */
public final class VerbsCards {
    /** What the stand-in counts. The last two count what exists now. */
    public enum Count {
        POSTS,
        SIGNALLED,
        INLINED,
        /** The reads and writes of more than a word. */
        RDMA,
        /** The calls that post receives. */
        REFILLS,
        CONNECTIONS,
        QUEUE_PAIRS,
        OBJECTS
    }

    /** Tests run in several processes at once. */
    private static final Path DIRECTORY = Path.of(
                    "target",
                    "verbs-stand-in",
                    Long.toString(ProcessHandle.current().pid()))
            .toAbsolutePath();

    private static final String NAME = "libibverbs.so.1";
    private static @Nullable NativeLibrary library;

    private VerbsCards() {}

    /** Loads the stand-in, which from then on answers to the library's name; or skips the test. This must come before any discovery. */
    public static synchronized NativeLibrary install() {
        if (library == null) {
            String include = Toolchain.includeOption("infiniband/verbs.h");
            Toolchain.unpack(DIRECTORY, "verbs.h", "verbs_objects.c", "verbs_traffic.c");
            Toolchain.compile(
                    "",
                    include,
                    "-O2",
                    "-shared",
                    "-fPIC",
                    "-pthread",
                    "-Wl,-Bsymbolic,-soname," + NAME,
                    "-o",
                    DIRECTORY.resolve(NAME).toString(),
                    DIRECTORY.resolve("verbs_objects.c").toString(),
                    DIRECTORY.resolve("verbs_traffic.c").toString());
            library = NativeLibrary.getInstance(DIRECTORY.resolve(NAME).toString());
        }
        return library;
    }

    private static Function function(String name) {
        return install().getFunction("stand_in_" + name);
    }

    /** Returns a count. */
    @SuppressWarnings("EnumOrdinal") // the order is that of the C structure
    public static long count(Count what) {
        return function("count").invokeLong(new Object[] {what.ordinal()});
    }

    /** Has a card stop without flushing anything, or work again for those who open it anew. */
    public static void setFailed(String card, boolean hasFailed) {
        function("fail").invokeVoid(new Object[] {card, hasFailed ? 1 : 0});
    }

    /** Has so many of a hundred datagrams lost. */
    public static void loseDatagrams(int percent) {
        function("lose").invokeVoid(new Object[] {percent});
    }

    /** Lets only so many further bytes be registered, or with -1 any number. */
    public static void limitLockedMemory(long bytes) {
        function("limit").invokeVoid(new Object[] {bytes});
    }
}
