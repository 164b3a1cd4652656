package io.jfabric.provider.channel;

import static io.jfabric.provider.channel.ProtocolViolation.refuseIf;
import static java.util.Objects.requireNonNull;

import io.jfabric.Errno;
import io.jfabric.core.CreditAccount;
import io.jfabric.core.Failure;
import io.jfabric.core.Flags;
import io.jfabric.core.Operation;
import io.jfabric.core.PeerState;
import io.jfabric.core.RendezvousRequest;
import io.jfabric.core.TransportHost;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Takes one sender's messages to the matcher, and fetches the bytes of those that came without them. */
final class MessageReceiver {
    /** A message that has been announced. It keeps its place in {@link #slots} until it has been answered or aborted. */
    private final class Slot extends RendezvousRequest {
        final int index = slots.size();
        int id;
        long stamp;
        long wanted;

        @Nullable
        Operation receive;

        /** The next in the list of the due, or in that of the free. */
        @Nullable
        Slot next;

        @Override
        public void accept(Operation matched) {
            receive = matched;
            wanted = Math.min(matched.messageSize, matched.buffers.seek(0).byteSize());
            if (wanted == 0) {
                endReceive(null);
            }
            answerLater(this);
        }

        void endReceive(@Nullable Failure failure) {
            Operation ended = requireNonNull(receive);
            receive = null;
            host.endReceive(ended, failure);
        }
    }

    private final Link link;
    private final FramedChannel frames;
    private final TransportHost host;
    private final PeerState sender;
    private final CreditAccount account;
    private final List<Slot> slots = new ArrayList<>();
    private @Nullable Slot free;
    private @Nullable Slot firstDue;
    private @Nullable Slot lastDue;

    /** The limit that the sender has yet to hear of, or 0. */
    private long credit;

    MessageReceiver(Link link, TransportHost host, PeerState sender) {
        this.link = link;
        this.host = host;
        this.sender = sender;
        frames = link.frames;
        account = host.openAccount(sender, limit -> {
            credit = limit;
            link.schedule();
        });
    }

    void eager(Frame frame) {
        refuseIf(
                frame.length() > CreditAccount.EAGER_LIMIT || !account.covers(CreditAccount.cost(frame.length())),
                "it sends more than its credit");
        host.deliver(
                account, flagsOf(frame), tagOf(frame), dataOf(frame), frame.bytes, frame.payload(), frame.length());
        if (frame.stamp() != 0) {
            frames.begin(Frame.DONE, frame.id(), frame.stamp());
            frames.commit();
        }
    }

    void readyToSend(Frame frame) {
        long size = frame.size();
        refuseIf(size < 0 || frame.stamp() == 0, "it announces a message without a size or a stamp");
        long flags = flagsOf(frame);
        Slot slot = takeSlot();
        slot.id = frame.id();
        slot.stamp = frame.stamp();
        if (size <= CreditAccount.EAGER_LIMIT) {
            account.missed(CreditAccount.cost((int) size));
        }
        host.request(sender, flags, tagOf(frame), dataOf(frame), size, slot);
    }

    private static long flagsOf(Frame frame) {
        long kind = frame.flags() & ~Flags.REMOTE_DATA;
        refuseIf(kind != Flags.MESSAGE && kind != Flags.TAGGED, "it sends a message of no known kind");
        return frame.flags();
    }

    private static long tagOf(Frame frame) {
        return (frame.flags() & Flags.TAGGED) != 0 ? frame.tag() : 0;
    }

    private static long dataOf(Frame frame) {
        return (frame.flags() & Flags.REMOTE_DATA) != 0 ? frame.data() : 0;
    }

    private Slot takeSlot() {
        Slot slot = free;
        if (slot == null) {
            refuseIf(slots.size() == ChannelDomain.MAX_PENDING, "it has too many messages under way");
            slot = new Slot();
            slots.add(slot);
        }
        free = slot.next;
        return slot;
    }

    private void release(Slot slot) {
        slot.stamp = 0;
        slot.next = free;
        free = slot;
    }

    void data(Frame frame) {
        Slot slot = frame.id() >= 0 && frame.id() < slots.size() ? slots.get(frame.id()) : null;
        if (slot == null || slot.receive == null || slot.stamp != frame.stamp() || frame.length() > slot.wanted) {
            throw ProtocolViolation.of("it sends bytes that were not asked for");
        }
        Operation receive = slot.receive;
        try {
            if (receive.failure == null) {
                receive.buffers.write(frame.bytes, frame.payload(), frame.length());
            }
        } catch (IllegalStateException | WrongThreadException | InternalError e) {
            receive.failure = Failure.ofBuffer(e);
        }
        slot.wanted -= frame.length();
        if (slot.wanted == 0) {
            slot.endReceive(receive.failure);
            answerLater(slot);
        }
    }

    /** Forgets a message that its sender has given up. It may have ended already. No answer may be due. */
    void abort(long stamp) {
        for (Slot slot : slots) {
            if (slot.stamp == stamp && stamp != 0) {
                drop(slot, new Failure(Errno.EREMOTEIO, sender + " has cancelled its send, or closed the buffer"));
                release(slot);
                return;
            }
        }
    }

    private void drop(Slot slot, Failure failure) {
        if (slot.receive == null) {
            host.withdraw(slot);
        } else {
            slot.endReceive(failure);
        }
    }

    private void answerLater(Slot slot) {
        slot.next = null;
        if (lastDue == null) {
            firstDue = slot;
        } else {
            lastDue.next = slot;
        }
        lastDue = slot;
        link.schedule();
    }

    /** Writes one answer, and tells whether any was due. */
    boolean answer() {
        Slot slot = firstDue;
        if (credit != 0) {
            frames.begin(Frame.CREDIT, 0, 0).size(credit);
            credit = 0;
        } else if (slot == null) {
            return false;
        } else {
            firstDue = slot.next;
            lastDue = firstDue == null ? null : lastDue;
            if (slot.wanted > 0) {
                frames.begin(Frame.CLEAR_TO_SEND, slot.id, slot.stamp)
                        .tag(slot.index)
                        .size(slot.wanted);
            } else {
                frames.begin(Frame.DONE, slot.id, slot.stamp);
                release(slot);
            }
        }
        frames.commit();
        return true;
    }

    void close(Failure failure) {
        slots.forEach(slot -> drop(slot, failure));
        account.close();
    }
}
