package io.jfabric.efa.card;

import io.jfabric.os.Descriptor;
import io.jfabric.os.OsException;
import io.jfabric.os.Routine;
import io.jfabric.os.Window;
import io.jfabric.verbs.Abi;
import io.jfabric.verbs.CompletionChannel;
import io.jfabric.verbs.ProtectionDomain;
import io.jfabric.verbs.ReceiveQueue;
import io.jfabric.verbs.Resources;
import io.jfabric.verbs.Struct;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A completion queue. A batch is copied out first, so that nothing else is called while the library's lock is held. */
final class Completions {
    static final int BATCH = 32;

    /** The length of {@code efadv_cq_init_attr}. rdma-core 59.0 and 60.0 refuse a shorter one, and older releases accept a tail of zeros. */
    private static final int EFA_ATTRIBUTES = 56;

    /** The longest sleep on a card that cannot interrupt. */
    private static final long NAP_NANOS = 5_000_000;

    /** One completion. Reused. */
    static final class Entry {
        long id;

        /** Whether this is the completion of a posted receive, which has a buffer. */
        boolean isReceive;

        boolean failed;
        int vendorError;
        boolean isWrite;
        int length;
        int data;
        int handleNumber;
        int queuePair;
    }

    final long queue;
    final int size;

    private final MemorySegment scratch = Arena.ofAuto().allocate(Abi.IbvPollCqAttr.SIZEOF, Long.BYTES);
    private final ProtectionDomain domain;
    private final Resources resources;
    private final QueuePair.Terms terms;
    private final long efaQueue;
    private final @Nullable Routine isUnsolicited;

    private final boolean longEntries;
    private final Routine start;
    private final Routine next;
    private final Routine end;
    private final Routine opcode;
    private final Routine vendorError;
    private final Routine length;
    private final Routine data;
    private final Routine handleNumber;
    private final Routine queuePair;
    private @Nullable CompletionChannel channel;

    /** A descriptor of the interrupts for each endpoint, since one thread may wait for both. */
    private final List<Descriptor> events = new ArrayList<>();

    /** A write's whole length is in the long form of entry, which libfabric gets by asking for the source's GID. */
    Completions(ProtectionDomain domain, Resources resources, int size, boolean longEntries, QueuePair.Terms terms) {
        this.domain = domain;
        this.terms = terms;
        this.size = size;

        this.longEntries = longEntries;
        this.resources = resources;

        queue = resources.own(createWithInterrupts(size), "ibv_destroy_cq");
        start = Routine.at(queue + Abi.IbvCqEx.START_POLL);
        next = Routine.at(queue + Abi.IbvCqEx.NEXT_POLL);
        end = Routine.at(queue + Abi.IbvCqEx.END_POLL);
        opcode = Routine.at(queue + Abi.IbvCqEx.READ_OPCODE);
        vendorError = Routine.at(queue + Abi.IbvCqEx.READ_VENDOR_ERR);
        length = Routine.at(queue + Abi.IbvCqEx.READ_BYTE_LEN);
        data = Routine.at(queue + Abi.IbvCqEx.READ_IMM_DATA);
        handleNumber = Routine.at(queue + Abi.IbvCqEx.READ_SLID);
        queuePair = Routine.at(queue + Abi.IbvCqEx.READ_SRC_QP);
        efaQueue = terms.unsolicitedWrites()
                ? domain.verbs.get("efadv_cq_from_ibv_cq_ex").create(queue, 0, 0, 0)
                : 0;
        isUnsolicited = efaQueue == 0 ? null : Routine.at(efaQueue + EfaAbi.EfadvCq.WC_IS_UNSOLICITED);
    }

    private long createWithInterrupts(int size) {
        try {
            channel = new CompletionChannel(domain, resources);
            for (int place = 0; place < (terms.shared() ? 2 : 1); place++) {
                events.add(channel.openDescriptor());
            }
            return create(size, channel.pointer);
        } catch (OsException olderCard) {
            channel = null;
            events.clear();
            return create(size, 0);
        }
    }

    private long create(int size, long interrupts) {
        try (Arena arena = Arena.ofConfined()) {
            Struct wanted = new Struct(arena, Abi.IbvCqInitAttrEx.SIZEOF)
                    .setInt(Abi.IbvCqInitAttrEx.CQE, size)
                    .setLong(Abi.IbvCqInitAttrEx.CHANNEL, interrupts)
                    .setLong(Abi.IbvCqInitAttrEx.WC_FLAGS, Abi.IBV_WC_STANDARD_FLAGS);
            Struct efa = new Struct(arena, EFA_ATTRIBUTES)
                    .setLong(
                            EfaAbi.EfadvCqInitAttr.WC_FLAGS,
                            (longEntries ? EfaAbi.EFADV_WC_EX_WITH_SGID : 0)
                                    | (terms.unsolicitedWrites() ? EfaAbi.EFADV_WC_EX_WITH_IS_UNSOLICITED : 0));
            return domain.verbs
                    .get("efadv_create_cq")
                    .create(domain.context, wanted.address(), efa.address(), EFA_ATTRIBUTES);
        }
    }

    static Entry[] newBatch() {
        return Stream.generate(Entry::new).limit(BATCH).toArray(Entry[]::new);
    }

    /** Reads up to a batch, and returns its length. */
    int read(Entry[] entries) {
        if ((int) start.call(queue, scratch.address(), 0, 0) != 0) {
            return 0;
        }
        int count = 0;
        do {
            copy(entries[count++]);
        } while (count < BATCH && (int) next.call(queue) == 0);
        end.call(queue);
        return count;
    }

    private void copy(Entry entry) {
        entry.id = Window.get(queue + Abi.IbvCqEx.WR_ID);
        entry.failed = Struct.intAt(queue + Abi.IbvCqEx.STATUS) != 0;
        entry.isWrite = isUnsolicited != null && (byte) isUnsolicited.call(efaQueue) != 0; // whose id means nothing
        entry.isReceive = !entry.isWrite && (entry.id & ReceiveQueue.MARK) != 0;
        if (entry.failed) {
            entry.vendorError = (int) vendorError.call(queue);
            entry.data = 0;
        } else if (entry.isReceive || entry.isWrite) {
            entry.isWrite = entry.isWrite || (int) opcode.call(queue) == Abi.IBV_WC_RECV_RDMA_WITH_IMM;
            entry.length = (int) length.call(queue);
            entry.data = entry.isWrite || terms.shared() ? (int) data.call(queue) : 0;
            entry.handleNumber = (int) handleNumber.call(queue);
            entry.queuePair = (int) queuePair.call(queue);
        }
    }

    /** Returns the descriptor of the interrupts, if the card has them. */
    List<Integer> wakeDescriptor(int place) {
        return events.isEmpty() ? List.of() : List.of(events.get(place).number());
    }

    /** Asks for an interrupt at the next completion, and returns how long that can be relied on. */
    long prepareToSleep() {
        return channel != null && channel.arm(queue) ? Long.MAX_VALUE : NAP_NANOS;
    }
}
