package io.jfabric.runtime.collective;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.jfabric.Address;
import io.jfabric.AddressVector;
import io.jfabric.Completion;
import io.jfabric.CompletionHandler;
import io.jfabric.CompletionLevel;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.FailedCompletion;
import io.jfabric.Info;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/**
 * What the ranks' libraries say to each other, in untagged messages. Each starts with its kind and its sender's rank.
 *
 * <pre>
 * REPORT    the latest collective calls    from a rank that has waited for a while
 * GOODBYE   a digest, and the same         from one that closes the job
 * NOTICE    an error number, and a text    from one that gives up
 * ABORT     an exit code
 * QUESTION  nothing                        see {@link Deadlocks}
 * ANSWER    a count of events, and a text
 * </pre>
 */
@SuppressWarnings("EnumOrdinal") // all ranks run one release
final class Control extends Activity {
    enum Kind {
        REPORT,
        GOODBYE,
        NOTICE,
        ABORT,
        QUESTION,
        ANSWER
    }

    private static final int MAX_BYTES = 4096;
    private static final Duration ABORT_TIME = Duration.ofSeconds(2);

    /** The messages that nobody waits for. */
    final Outbox mail;

    /** The number of messages that have come. */
    long heard;

    /** Why a partner has given up. */
    @Nullable
    FabricException notice;

    private final byte[] inbox = new byte[MAX_BYTES];
    private final Transfer listening = new Transfer();
    private final IntConsumer onAbort;
    private final BitSet reported = new BitSet();
    private long reportedAt;

    /** Some sends, each of which is pending until its receiver's library has it, or has gone. */
    static final class Outbox extends Activity {
        Outbox(Messenger messenger) {
            super(messenger);
        }

        void send(int to, ByteBuffer message) {
            messenger.post(
                    this,
                    Endpoint::trySend,
                    transferOf(messenger.peers[to], message).context(Messenger.context(this, to, 0)));
        }

        @Override
        boolean isInternal() {
            return true;
        }
    }

    Control(Messenger messenger, IntConsumer onAbort) {
        super(messenger);
        this.onAbort = onAbort;
        mail = messenger.open(new Outbox(messenger));
    }

    private static Transfer transferOf(Peer to, ByteBuffer message) {
        return new Transfer().peer(to).add(written(message)).level(CompletionLevel.DELIVERY);
    }

    private static Memory written(ByteBuffer message) {
        return Memory.wrap(message.slice(0, message.position()));
    }

    void listen() {
        listening.add(Memory.wrap(inbox)).context(Messenger.context(messenger.open(this), Messenger.ANYONE, 0));
        messenger.post(this, Endpoint::tryReceive, listening);
    }

    ByteBuffer draft(Kind kind) {
        return draft(kind, messenger.rank);
    }

    private static ByteBuffer draft(Kind kind, int sender) {
        return ByteBuffer.allocate(MAX_BYTES).put((byte) kind.ordinal()).putInt(sender);
    }

    /** Ends a message with as much of a text as it has room for. */
    static ByteBuffer withText(ByteBuffer message, String text) {
        byte[] bytes = text.getBytes(UTF_8);
        return message.put(bytes, 0, Math.min(bytes.length, message.remaining()));
    }

    ByteBuffer report() {
        return messenger.log.writeTo(draft(Kind.REPORT));
    }

    /** Tells the sender of a synchronous send that it has been received. */
    void acknowledge(int sender, long number) {
        Transfer empty = new Transfer().peer(messenger.peers[sender]).tag(Tags.ACKNOWLEDGEMENT | number);
        messenger.post(mail, Endpoint::trySendTagged, empty.context(Messenger.context(mail, sender, 0)));
    }

    /** Shows a rank the latest calls, once in each round of checks. */
    void reportTo(int partner) {
        if (reportedAt != messenger.checks) {
            reportedAt = messenger.checks;
            reported.clear();
        }
        if (!reported.get(partner)) {
            reported.set(partner);
            mail.send(partner, report());
        }
    }

    /** Tells those partners for which there is room. One that is not reached blames this rank instead. */
    void tellOfFailure(FabricException failure) {
        int longest = (int) Math.min(MAX_BYTES, messenger.domain.info().limit(Limit.INJECT_SIZE));
        ByteBuffer message = withText(
                draft(Kind.NOTICE).limit(longest).put((byte) failure.errno().ordinal()), failure.reason());
        Memory bytes = written(message);
        try {
            messenger.departures.acquaintances().stream().forEach(partner -> {
                boolean _ = messenger.endpoint.tryInject(messenger.peers[partner], bytes, 0, message.position());
            });
        } catch (IllegalStateException | FabricException closedAlready) {
            // which tells the partners as well
        }
    }

    @Override
    void ended(Completion done) {
        ByteBuffer in = ByteBuffer.wrap(Arrays.copyOf(inbox, (int) done.byteCount()));
        heard++;
        messenger.post(this, Endpoint::tryReceive, listening);
        Kind kind = Kind.values()[in.get()];
        int sender = in.getInt();
        switch (kind) {
            case REPORT -> compare(sender, in);
            case GOODBYE -> {
                messenger.departures.saidGoodbye(sender, in.getLong());
                compare(sender, in);
            }
            case NOTICE ->
                takeNotice(new FabricException(
                        Errno.values()[in.get()], UTF_8.decode(in).toString()));
            case ABORT -> onAbort.accept(in.getInt());
            case QUESTION -> messenger.deadlocks.answer(sender);
            case ANSWER ->
                messenger.deadlocks.takeAnswer(
                        sender, in.getLong(), UTF_8.decode(in).toString());
        }
    }

    private void compare(int sender, ByteBuffer calls) {
        messenger.log.differenceFrom(calls).ifPresent(how -> messenger.disagree(sender, how));
    }

    /** A rank that does not need the one which has given up may go on, unless it is part of a deadlock. */
    private void takeNotice(FabricException told) {
        notice = notice == null ? told : notice;
        if (told.errno() == Errno.EDEADLK) {
            messenger.giveUp(told.errno(), told.reason(), null);
        }
    }

    @Override
    void failed(FailedCompletion failure, int partner) {
        heard++;
        messenger.post(this, Endpoint::tryReceive, listening); // its sender has gone in mid-message
    }

    @Override
    boolean isInternal() {
        return true;
    }

    /** Sends an ABORT to the other ranks from a new endpoint, and waits a little for its delivery. */
    static void abort(Info info, int sender, List<Address> ranks, int code) {
        ByteBuffer message = draft(Kind.ABORT, sender).putInt(code);
        int[] left = {0};
        CompletionHandler countDown = new CompletionHandler() {
            @Override
            public void onCompletion(Completion done) {
                left[0]--;
            }

            @Override
            public void onError(FailedCompletion hasEndedAlready) {
                left[0]--;
            }
        };
        try (Domain domain = Domain.open(info)) {
            AddressVector peers = domain.openAddressVector();
            CompletionQueue completions = domain.openCompletionQueue(ranks.size());
            Endpoint endpoint = domain.endpoint().bind(peers).bind(completions).enable();
            for (Peer peer : peers.insertAll(ranks)) {
                left[0] += peer.index() != sender && endpoint.trySend(transferOf(peer, message)) ? 1 : 0;
            }
            while (left[0] > 0 && completions.await(countDown, left[0], ABORT_TIME) > 0) {}
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
