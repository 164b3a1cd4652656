package io.jfabric.fabtests.soak;

import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionLevel;
import io.jfabric.Endpoint;
import io.jfabric.Envelope;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.fabtests.control.TestFailure;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.LongPredicate;

/** The tagged messages between two workers. A message's tag is its number, from which its length and bytes follow. */
final class MessageTraffic {
    static final int LONGEST = 1200 << 10;
    private static final int WINDOW = 3;

    final Tally received = new Tally();
    long sent;

    private final Neighbour neighbour;
    private final Endpoint endpoint;
    private final long injectSize;
    private final long outSeed;
    private final long inSeed;
    private final Deque<TransferBuffer> forSends = new ArrayDeque<>();
    private final Deque<TransferBuffer> forReceives = new ArrayDeque<>();
    private final Map<TransferBuffer, Long> receiveContexts = new HashMap<>();
    private long posted;
    private boolean cancelled;

    MessageTraffic(Neighbour neighbour, long seed) {
        this.neighbour = neighbour;
        endpoint = neighbour.local.endpoint;
        injectSize = neighbour.local.domain.info().limit(Limit.TAGGED_INJECT_SIZE);
        outSeed = seed ^ (long) neighbour.local.id << 48 ^ (long) neighbour.id << 32;
        inSeed = seed ^ (long) neighbour.id << 48 ^ (long) neighbour.local.id << 32;
        for (int i = 0; i < WINDOW; i++) {
            forSends.add(neighbour.newSlate(LONGEST));
            forReceives.add(neighbour.newSlate(LONGEST));
        }
    }

    private static int lengthOf(long seed) {
        return TransferBuffer.length(new SplittableRandom(~seed), LONGEST);
    }

    /** Tells whether the neighbour is known to know this worker. */
    boolean hasHeard() {
        return received.complete() > 0;
    }

    boolean trySend(SplittableRandom random) {
        TransferBuffer buffer = forSends.peek();
        if (buffer == null) {
            return false;
        }
        int length = lengthOf(outSeed + sent);
        Memory memory = buffer.next(random);
        memory.segment().copyFrom(TransferBuffer.payload(outSeed + sent, length));
        int cut = random.nextInt(length + 1);
        Transfer transfer = new Transfer()
                .peer(neighbour.peer)
                .tag(sent)
                .add(memory, 0, cut)
                .add(memory, cut, length - cut)
                .data(sent)
                .level(List.of(CompletionLevel.values()).get(random.nextInt(3)));
        LongPredicate send = random.nextBoolean()
                ? context -> endpoint.trySendTagged(transfer.context(context))
                : context -> endpoint.trySendTagged(neighbour.peer, sent, memory, 0, length, context);
        if (length <= injectSize && random.nextBoolean()) {
            if (!endpoint.tryInjectTagged(neighbour.peer, sent, memory, 0, length)) {
                return false;
            }
        } else if (neighbour.post(send, _ -> forSends.add(buffer)) == 0) {
            return false;
        } else {
            forSends.remove();
        }
        sent++;
        return true;
    }

    /** Asks for the next message: by its tag, as the oldest with any tag, or by claiming it. */
    boolean tryReceive(SplittableRandom random) {
        TransferBuffer buffer = forReceives.peek();
        if (buffer == null || cancelled) {
            return false;
        }
        long number = posted;
        Memory memory = buffer.next(random);
        Transfer transfer = new Transfer()
                .peer(neighbour.peer)
                .tag(number)
                .ignore(random.nextBoolean() ? -1 : 0)
                .add(memory);
        Envelope claim = new Envelope();
        boolean claimed = random.nextInt(4) == 0 && endpoint.claim(transfer, claim);
        long context = neighbour.post(
                id -> claimed
                        ? endpoint.tryReceiveClaimed(claim, transfer.context(id))
                        : endpoint.tryReceiveTagged(transfer.context(id)),
                done -> {
                    if (done != null) {
                        check(done, number, memory);
                    }
                    receiveContexts.remove(buffer);
                    forReceives.add(buffer);
                });
        if (context != 0) {
            receiveContexts.put(forReceives.remove(), context);
            posted++;
        }
        return context != 0;
    }

    private void check(Completion done, long number, Memory memory) {
        long seed = inSeed + done.tag();
        String what = "message " + done.tag() + " of worker " + neighbour.id;
        TransferBuffer.check(memory.segment().asSlice(0, done.byteCount()), seed, lengthOf(seed), what);
        received.add(done.tag());
        if (!neighbour.peer.equals(done.source())
                || (done.is(CompletionFlag.REMOTE_DATA) && done.data() != done.tag())) {
            throw new TestFailure("the entry of " + what + " is wrong: " + done);
        }
        if (done.tag() != number) {
            neighbour.blame(what + " in place of "
                    + number); // one whose bytes were still with the sender may have died with it
        }
    }

    void cancelReceives() {
        cancelled = true;
        receiveContexts.values().forEach(endpoint::cancel);
    }

    boolean isCancelled() {
        return cancelled;
    }

    void discardTheRest() {
        for (Envelope claim = new Envelope();
                endpoint.claim(new Transfer().peer(neighbour.peer).ignore(-1), claim); ) {
            endpoint.discard(claim);
        }
    }
}
