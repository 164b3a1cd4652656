package io.jfabric.runtime.launch;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.Function;

/** The calls of a PMIx client, with the layouts of {@code pmix_common.h}, which its standard fixes. */
final class PmixLibrary {
    static final int PROC_BYTES = 260;
    static final int PROC_RANK = 256;
    static final int INFO_BYTES = 552;
    static final int INFO_VALUE = 520;
    static final int VALUE_BYTES = 32;
    static final int VALUE_DATA = 8;
    static final int PMIX_RANK_WILDCARD = -2;
    static final short PMIX_BOOL = 1;
    static final short PMIX_STRING = 3;
    static final short PMIX_INT = 6;
    static final short PMIX_UINT32 = 14;
    static final int PMIX_GLOBAL = 3;

    private final Function<String, Optional<Routine>> symbols;
    private final Routine free = Routine.ofProcess("free");
    private final MemorySegment self = Arena.ofAuto().allocate(PROC_BYTES, Long.BYTES);

    PmixLibrary(String file) {
        symbols = Routine.library(file)
                .orElseThrow(() -> new FabricException(
                        Errno.ENOSYS,
                        "the launcher speaks PMIx, but " + file
                                + " cannot be loaded; install libpmix, or give its path in FI_JOB_PMIX"));
        check("PMIx_Init", routine("PMIx_Init").call(self.address(), 0, 0, 0));
    }

    int rank() {
        return self.get(JAVA_INT, PROC_RANK);
    }

    int size() {
        long value = get(PMIX_RANK_WILDCARD, "pmix.job.size", PMIX_UINT32, 0);
        if (value == 0) {
            throw new FabricException(Errno.EPROTO, "the launcher does not give the size of the job");
        }
        int size = (int) Window.get(value + VALUE_DATA);
        free.call(value);
        return size;
    }

    void put(String key, String text) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment value = arena.allocate(VALUE_BYTES, Long.BYTES);
            value.set(JAVA_SHORT, 0, PMIX_STRING);
            value.set(JAVA_LONG, VALUE_DATA, arena.allocateFrom(text).address());
            check(
                    "PMIx_Put",
                    routine("PMIx_Put")
                            .call(PMIX_GLOBAL, arena.allocateFrom(key).address(), value.address(), 0));
            check("PMIx_Commit", routine("PMIx_Commit").call(0));
        }
    }

    /** Waits for all ranks, and for what they have put. */
    void fence() {
        try (Arena arena = Arena.ofConfined()) {
            check(
                    "PMIx_Fence",
                    routine("PMIx_Fence")
                            .call(
                                    0,
                                    0,
                                    info(arena, "pmix.collect", PMIX_BOOL, 1).address(),
                                    1));
        }
    }

    /** Returns what a rank has put, or nothing if it has not within some seconds. */
    Optional<String> find(int rank, String key, int seconds) {
        long value = get(rank, key, PMIX_STRING, seconds);
        if (value == 0) {
            return Optional.empty();
        }
        long string = Window.get(value + VALUE_DATA);
        String text = string == 0 ? "" : Window.MEMORY.getString(string);
        free.call(string);
        free.call(value);
        return Optional.of(text);
    }

    /** Returns the address of a value that the caller must free, or 0. */
    private long get(int rank, String key, short type, int seconds) {
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment proc = arena.allocate(PROC_BYTES, Long.BYTES).copyFrom(self);
            proc.set(JAVA_INT, PROC_RANK, rank);
            MemorySegment result = arena.allocate(JAVA_LONG);
            long limit = seconds == 0
                    ? 0
                    : info(arena, "pmix.timeout", PMIX_INT, seconds).address();
            int status = (int) routine("PMIx_Get")
                    .call(
                            proc.address(),
                            arena.allocateFrom(key).address(),
                            limit,
                            limit == 0 ? 0 : 1,
                            result.address());
            long value = result.get(JAVA_LONG, 0);
            return status == 0 && value != 0 && (short) Window.get(value) == type ? value : 0;
        }
    }

    private static MemorySegment info(Arena arena, String key, short type, int number) {
        MemorySegment info = arena.allocate(INFO_BYTES, Long.BYTES);
        info.setString(0, key);
        info.set(JAVA_SHORT, INFO_VALUE, type);
        info.set(JAVA_INT, INFO_VALUE + VALUE_DATA, number);
        return info;
    }

    void abort(int code) {
        try (Arena arena = Arena.ofConfined()) {
            routine("PMIx_Abort")
                    .call(code, arena.allocateFrom("Job.abort was called").address(), 0, 0);
        }
    }

    void finish() {
        routine("PMIx_Finalize").call(0);
    }

    private Routine routine(String name) {
        return symbols.apply(name)
                .orElseThrow(() -> new FabricException(Errno.ENOSYS, "the PMIx library has no " + name));
    }

    private void check(String call, long result) {
        if ((int) result != 0) {
            throw new FabricException(
                    Errno.EOTHER,
                    call + ": "
                            + Window.MEMORY.getString(
                                    routine("PMIx_Error_string").call(result)));
        }
    }
}
