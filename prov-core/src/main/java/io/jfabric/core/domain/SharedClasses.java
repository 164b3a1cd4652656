package io.jfabric.core.domain;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import io.jfabric.Domain;
import io.jfabric.bufpool.BufferPool;
import io.jfabric.core.Flags;
import io.jfabric.hmem.IoCursor;
import io.jfabric.os.Initialisers;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.List;

/** The {@link Initialisers} of what every provider uses. */
final class SharedClasses {
    private static final Initialisers API = new Initialisers(Domain.class, """
            AddressText AllocationHint AtomicForm AtomicOperator Capability CompletionFlag CompletionLevel Counted Datatype
            Discovery EndpointOption Errno Limit Memory Mode Ordering Progress RemoteAccess RemoteRegion Threading
            TrafficClass TransferFlag management.OperationStatus$Kind
            """);

    private static final Initialisers POOLS =
            new Initialisers(BufferPool.class, "Backing BufferPool ChunkSource ChunkSource$1");

    private static final Initialisers MEMORY =
            new Initialisers(IoCursor.class, "DeviceCopier Exports IoCursor IpcCache StagingBuffer driver.Scratch");

    private static final Initialisers CORE = new Initialisers(Flags.class, """
            Copy CreditAccount Flags Flags$1 Options PathChoice Verdict atomic.Arithmetic atomic.Arithmetic$1 atomic.AtomicVector
            atomic.Elements completion.Entry completion.Guard discovery.HintMatcher endpoint.Admission endpoint.PostChecks
            endpoint.RdmEndpoint endpoint.ReceivePosts endpoint.TransmitPosts endpoint.Withdrawals matching.Matcher
            matching.ReturnedMessage operation.PeerTable
            """);

    private SharedClasses() {}

    static void initialise() {
        Initialisers.SYSTEM.run();
        API.run();
        POOLS.run();
        MEMORY.run();
        CORE.run();
        initialiseMemoryAccess();
    }

    /** The JDK has a class for the accesses of each type, and one for copies. */
    private static void initialiseMemoryAccess() {
        for (ValueLayout type : List.of(JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG, JAVA_FLOAT, JAVA_DOUBLE)) {
            var _ = type.varHandle();
        }
        var _ = MemorySegment.ofArray(new long[1]).copyFrom(MemorySegment.ofArray(new long[1]));
    }
}
