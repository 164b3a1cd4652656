package io.jfabric.runtime.stripe;

import io.jfabric.Completion;
import io.jfabric.CompletionFlag;
import io.jfabric.CompletionHandler;
import io.jfabric.Endpoint;
import io.jfabric.Envelope;
import io.jfabric.Errno;
import io.jfabric.FailedCompletion;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.Transfer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;

/** Posts the heads and stripes of messages, and ends each message when all of its parts have ended. */
public final class Stripes implements CompletionHandler {
    /** The ended messages at which posts are refused until some have been read. */
    private static final int MAX_UNREAD = 1 << 16;

    private final Rails rails;
    private final Transfer transfer = new Transfer();
    private final List<StripedMessage> all = new ArrayList<>();
    private final Deque<StripedMessage> free = new ArrayDeque<>();

    /** Those that have stripes for which a rail has had no room. */
    private final Deque<StripedMessage> heldBack = new ArrayDeque<>();

    private final Deque<StripedMessage> ended = new ArrayDeque<>();

    /** The rails' errors that belong to no operation, such as word that completed sends may be lost. */
    private final Deque<FailedCompletion> otherErrors = new ArrayDeque<>();

    private final Envelope envelope = new Envelope();
    private final long receiveLimit;
    private long receives;
    private long sent;

    /** Starts with no message. */
    public Stripes(Rails rails) {
        this.rails = rails;
        receiveLimit = rails.receiveLimit();
    }

    /** Posts a send or a receive, or does nothing but drive progress. */
    public boolean tryPost(boolean isSend, Peer peer, long tag, Memory memory, long offset, long count, long context) {
        if (tag < 0) {
            throw new IllegalArgumentException("the tag of a striped message must not be negative, as " + tag + " is");
        }
        Objects.checkFromIndexSize(offset, count, memory.byteSize());
        if (!memory.isAlive()) {
            throw new IllegalStateException("the memory has been closed");
        }
        StripedPeer other = rails.find(peer);
        if (free.isEmpty()) {
            all.add(new StripedMessage(all.size() + 1));
            free.push(all.getLast());
        }
        StripedMessage message = free.element();
        int stripes = isSend ? StripedMessage.stripesOf(count, other.onRails.size()) : 0;
        message.writeHead(sent, isSend ? count : -1);
        transfer.clear()
                .peer(peer)
                .tag(tag)
                .context(message.id)
                .add(message.head)
                .add(memory, offset, stripes == 0 ? count : 0);
        Endpoint first = rails.endpoints().getFirst();
        // Posting a receive would make contact anew, and hide the loss from the peer.
        boolean hopeless = isSend ? other.loss != null : other.isSilent && !first.peek(transfer, envelope);
        boolean full = ended.size() >= MAX_UNREAD
                || (!isSend && receives == receiveLimit); // so that each has room for its stripe
        if (full || !(hopeless || (isSend ? first.trySendTagged(transfer) : first.tryReceiveTagged(transfer)))) {
            progress();
            return false;
        }
        free.pop();
        sent += isSend ? 1 : 0;
        receives += isSend ? 0 : 1;
        message.isSend = isSend;
        message.peer = other;
        message.tag = tag;
        message.context = context;
        message.memory = memory;
        message.offset = offset;
        message.room = count;
        message.hasHead = isSend;
        message.stripes = stripes;
        message.posted = 0;
        message.underWay = hopeless ? 0 : 1;
        message.failure = hopeless ? other.loss : null;

        advance(message);
        return true;
    }

    /** Posts a message's stripes as far as there is room, and ends it if nothing is left. */
    private void advance(StripedMessage message) {
        if (message.failure == null && message.posted < message.stripes) {
            message.failure = message.peer.loss;
        }
        try {
            while (message.failure == null
                    && message.posted < message.stripes
                    && tryPostStripe(message, message.posted)) {
                message.posted++;
                message.underWay++;
            }
        } catch (RuntimeException refused) {
            fail(message, Errno.EFAULT, String.valueOf(refused.getMessage()));
        } catch (OutOfMemoryError e) {
            // such a post leaves no trace, so it is tried again
        }
        if (message.failure == null && message.posted < message.stripes) {
            message.underWay++; // which keeps it from ending while it is in that queue
            heldBack.add(message);
        } else if (message.underWay == 0) {
            ended.add(message);
        }
    }

    private boolean tryPostStripe(StripedMessage message, int rail) {
        long start = message.startOf(rail);
        long count = message.startOf(rail + 1) - start;
        Endpoint endpoint = rails.endpoints().get(rail);
        Peer peer = message.peer.onRails.get(rail);
        return message.isSend
                ? endpoint.trySendTagged(
                        peer, message.stripeTag(), message.memory, message.offset + start, count, message.id)
                : endpoint.tryReceiveTagged(
                        peer, message.stripeTag(), message.memory, message.offset + start, count, message.id);
    }

    /** The peer's other stripes would wait for ever for those that can no longer be posted. */
    private void fail(StripedMessage message, Errno errno, String text) {
        message.peer.lose(errno, text);
        message.failure = message.peer.loss;
        if (errno != Errno.ECANCELED) {
            rails.disconnect(message.peer);
        }
    }

    /** Takes the end of a part. */
    @Override
    public void onCompletion(Completion part) {
        StripedMessage message = all.get((int) part.context() - 1);
        message.underWay--;
        if (!message.hasHead && message.failure == null) {
            message.hasHead = true;
            if (part.byteCount() < StripedMessage.HEAD_BYTES || message.length() < 0) {
                fail(message, Errno.EPROTO, message.source() + " is not a striped endpoint");
            }
            message.stripes = StripedMessage.stripesOf(message.length(), message.peer.onRails.size());
            advance(message);
        } else if (message.underWay == 0) {
            ended.add(message);
        }
    }

    @Override
    public void onError(FailedCompletion part) {
        if (part.is(CompletionFlag.DEPARTURE)) {
            part.sourceAddress().flatMap(rails::at).ifPresent(peer -> departed(peer, part));
            return;
        }
        if (part.context() == 0) {
            otherErrors.add(part);
            return;
        }
        if (part.errno() != Errno.ETRUNC) {
            fail(all.get((int) part.context() - 1), part.errno(), part.message());
        }
        onCompletion(part);
    }

    /** The first rail may still have short messages of a peer that has left another, but no further stripe will come. */
    private void departed(StripedPeer peer, FailedCompletion departure) {
        peer.lose(departure.errno(), departure.message());
        boolean first = departure
                .sourceAddress()
                .orElseThrow()
                .equals(peer.onRails.getFirst().address());
        peer.isSilent |= first;
        for (StripedMessage message : all) {
            if (message.underWay > 0 && !message.isSend && message.peer.equals(peer) && (first || message.hasHead)) {
                rails.cancel(message.id);
            }
        }
    }

    private void progress() {
        rails.poll(this);
        for (int left = heldBack.size(); left > 0; left--) {
            StripedMessage message = heldBack.remove();
            message.underWay--;
            advance(message);
        }
    }

    /** Tells whether stripes wait for room, of which no rail would give word. */
    public boolean isHeldBack() {
        return !heldBack.isEmpty();
    }

    /** See {@link io.jfabric.CompletionQueue#poll}. */
    public int poll(CompletionHandler handler, int limit) {
        progress();
        int count = 0;
        for (; count < limit && !otherErrors.isEmpty(); count++) {
            handler.onError(otherErrors.remove());
        }
        for (; count < limit && !ended.isEmpty(); count++) {
            StripedMessage message = ended.remove();
            try {
                FailedCompletion failure = message.asFailure();
                if (failure == null) {
                    handler.onCompletion(message);
                } else {
                    handler.onError(failure);
                }
            } finally {
                receives -= message.isSend ? 0 : 1;
                message.memory = Memory.NONE;
                free.push(message);
            }
        }
        return count;
    }
}
