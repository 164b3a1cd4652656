package io.jfabric.fabtests.soak;

import static java.util.Objects.requireNonNull;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import io.jfabric.fabtests.control.TestFailure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One of two processes that send each other numbered messages over a link that something else breaks. In the end each
 * tells the other what has arrived. A message that has not must have failed, or be covered by an error.
 */
public final class LinkSoak implements CompletionHandler {
    private static final int LONGEST = 300 << 10;
    private static final int WINDOW = 8;
    private static final int RECEIVES = 4;

    /** So many messages can be told of in one. */
    private static final int MOST_MESSAGES = 1 << 26;

    private static final Duration PATIENCE = Duration.ofSeconds(90);
    private static final Duration NAP = Duration.ofMillis(5);

    // The tags of the last two messages, which are also the contexts of their sends.
    private static final long FINISHED = -1;
    private static final long ARRIVED = -2;

    private final Endpoint endpoint;
    private final CompletionQueue completions;
    private final Peer peer;
    private final long injectSize;
    private final long seed;
    private final SplittableRandom random;
    private final Account account = new Account(PATIENCE);
    private final BitSet arrived = new BitSet();
    private final List<Memory> inboxes = new ArrayList<>();
    private final Set<Long> delivered = new HashSet<>();
    private @Nullable BitSet arrivedThere;
    private boolean peerHasFinished;
    private int pending;
    private long restUntil = millis();

    /** Opens this side, and finds the other by a function that is given this one's address. */
    public LinkSoak(Domain domain, UnaryOperator<Address> meeting, long seed) {
        this.seed = seed;
        random = new SplittableRandom(seed);
        injectSize = domain.info().limit(Limit.TAGGED_INJECT_SIZE);
        AddressVector peers = domain.openAddressVector();
        completions = domain.openCompletionQueue(256);
        endpoint = domain.endpoint().bind(peers).bind(completions).enable();
        peer = peers.insert(meeting.apply(endpoint.address()));
    }

    private static long millis() {
        return System.nanoTime() / 1_000_000;
    }

    /** Runs for a time, after which the link must work; and returns a summary, or throws a {@link TestFailure}. */
    public String run(Duration length) throws InterruptedException {
        while (inboxes.size() < RECEIVES) {
            inboxes.add(Memory.wrap(Arena.ofAuto().allocate(MOST_MESSAGES / Byte.SIZE)));
            receive(inboxes.size() - 1);
        }
        for (long end = millis() + length.toMillis(); millis() < end && account.posts() < MOST_MESSAGES; ) {
            boolean posted = pending < WINDOW && millis() >= restUntil && trySend(account.posts());
            completions.await(this, 64, posted ? Duration.ZERO : NAP);
        }
        await("the sends to end", () -> pending == 0);
        deliver(FINISHED, Memory.NONE);
        await("the peer to finish", () -> peerHasFinished);
        deliver(ARRIVED, Memory.wrap(arrived.toByteArray()));
        await("the peer's account", () -> arrivedThere != null);
        return account.check(requireNonNull(arrivedThere)) + ": nothing lost in silence, duplicated or corrupted";
    }

    private int lengthOf(long number) {
        return TransferBuffer.length(new SplittableRandom(~(seed + number)), LONGEST);
    }

    private boolean trySend(int number) {
        MemorySegment payload = TransferBuffer.payload(seed + number, lengthOf(number));
        boolean injects = payload.byteSize() <= injectSize && random.nextBoolean();
        Memory memory = Memory.wrap(
                random.nextBoolean()
                        ? payload
                        : Arena.ofAuto().allocate(payload.byteSize()).copyFrom(payload));
        Transfer transfer = new Transfer().peer(peer).tag(number).add(memory).context(number + 1L);
        if (!(injects ? endpoint.tryInjectTagged(transfer) : endpoint.trySendTagged(transfer))) {
            return false;
        }
        pending += injects ? 0 : 1;
        account.posted(millis());
        return true;
    }

    private void receive(long inbox) {
        while (!endpoint.tryReceiveTagged(
                new Transfer().ignore(-1).add(inboxes.get((int) inbox)).context(inbox))) {}
    }

    /** Sends a message again and again, until it has been delivered. */
    private void deliver(long tag, Memory memory) throws InterruptedException {
        Transfer transfer =
                new Transfer().peer(peer).tag(tag).add(memory).context(tag).level(CompletionLevel.DELIVERY);
        await("the link to work", () -> {
            if (pending == 0 && !delivered.contains(tag) && millis() >= restUntil && endpoint.trySendTagged(transfer)) {
                pending++;
            }
            return delivered.contains(tag);
        });
    }

    private void await(String what, BooleanSupplier condition) throws InterruptedException {
        for (long end = millis() + PATIENCE.toMillis(); !condition.getAsBoolean(); completions.await(this, 64, NAP)) {
            if (millis() > end) {
                throw new TestFailure("waited in vain for " + what + ", with " + endpoint.dump());
            }
        }
    }

    @Override
    public void onCompletion(Completion done) {
        if (!done.is(CompletionFlag.RECEIVE)) {
            pending--;
            if (done.context() < 0) {
                delivered.add(done.context());
            }
            return;
        }
        MemorySegment bytes = inboxes.get((int) done.context()).segment().asSlice(0, done.byteCount());
        if (done.tag() == FINISHED) {
            peerHasFinished = true;
        } else if (done.tag() == ARRIVED) {
            arrivedThere = BitSet.valueOf(bytes.asByteBuffer());
        } else if (arrived.get((int) done.tag())) {
            throw new TestFailure("message " + done.tag() + " has arrived twice");
        } else {
            TransferBuffer.check(bytes, seed + done.tag(), lengthOf(done.tag()), "message " + done.tag());
            arrived.set((int) done.tag());
        }
        receive(done.context());
    }

    @Override
    public void onError(FailedCompletion failure) {
        if (failure.is(CompletionFlag.RECEIVE)) {
            receive(failure.context());
            return;
        }
        if (failure.errno() != Errno.ECONNRESET && failure.errno() != Errno.ECONNREFUSED) {
            throw new TestFailure("a send has failed with " + failure.errno() + ": " + failure.message());
        }
        restUntil = millis() + 50;
        pending -= failure.is(CompletionFlag.INJECT) ? 0 : 1;
        if (failure.context() == 0) {
            account.covered(millis());
        } else if (failure.context() > 0) {
            account.failed((int) failure.context() - 1);
        }
    }
}
