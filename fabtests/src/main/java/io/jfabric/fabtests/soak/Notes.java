package io.jfabric.fabtests.soak;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.util.Objects.requireNonNull;

import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.MemorySegment;
import java.util.BitSet;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The untagged messages of all workers, which land in multi-receive buffers. A note starts with its sender and its
 * number.
 */
final class Notes {
    private static final int HEADER = Long.BYTES;
    private static final int LONGEST = 3000;
    private static final int TRAY_BYTES = 64 << 10;
    private static final int TRAYS = 2;
    private static final int KEPT_TRAYS = 64;

    private final WorkerEndpoint local;
    private final Map<Integer, Tally> tallies = new ConcurrentHashMap<>();
    private final Set<Long> contexts = new HashSet<>();

    /**
     * The latest buffers, by context. One is kept past its release, since another thread may yet be handed a note in
     * it.
     */
    private final Map<Long, Memory> trays = new ConcurrentHashMap<>();

    private final BitSet forgotten = new BitSet();
    private long lastContext;
    private boolean stopped;

    Notes(WorkerEndpoint local) {
        this.local = local;
        local.onNote = this::take;
    }

    private void take(Completion done) {
        if (done.is(CompletionFlag.RELEASE)) {
            released(done.context());
        } else if (!(done instanceof FailedCompletion)) { // a failure with a live sender leaves a gap in its tally
            MemorySegment note =
                    requireNonNull(trays.get(done.context())).segment().asSlice(done.byteOffset(), done.byteCount());
            long header = note.get(JAVA_LONG_UNALIGNED, 0);
            TransferBuffer.check(note.asSlice(HEADER), header, lengthOf(header), "a note");
            from((int) (header >> 32)).add(Integer.toUnsignedLong((int) header));
        }
    }

    private static int lengthOf(long header) {
        return TransferBuffer.length(new SplittableRandom(~header), LONGEST);
    }

    synchronized Tally from(int sender) {
        return forgotten.get(sender) ? new Tally() : tallies.computeIfAbsent(sender, _ -> new Tally());
    }

    synchronized void forget(int sender) {
        forgotten.set(sender);
        tallies.remove(sender);
    }

    boolean trySend(Peer peer, long number) {
        long header = (long) local.id << 32 | number;
        Memory note = Memory.wrap(new byte[HEADER + lengthOf(header)]);
        note.segment().set(JAVA_LONG_UNALIGNED, 0, header);
        note.segment().asSlice(HEADER).copyFrom(TransferBuffer.payload(header, lengthOf(header)));
        return local.endpoint.tryInject(peer, note, 0, note.byteSize());
    }

    synchronized boolean keepReceiving() {
        if (stopped || contexts.size() == TRAYS) {
            return false;
        }
        Memory tray = Memory.wrap(new byte[TRAY_BYTES]);
        trays.put(--lastContext, tray);
        trays.remove(lastContext + KEPT_TRAYS);
        return local.endpoint.tryReceive(new Transfer()
                        .add(tray)
                        .with(TransferFlag.MULTI_RECEIVE)
                        .context(lastContext))
                && contexts.add(lastContext);
    }

    private synchronized void released(long context) {
        if (!contexts.remove(context)) {
            throw new TestFailure("a multi-receive buffer has been released twice");
        }
    }

    synchronized void stop() {
        stopped = true;
        contexts.forEach(local.endpoint::cancel);
    }
}
