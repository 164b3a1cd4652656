package io.jfabric.shm.receive;

import static java.util.Objects.requireNonNull;

import io.jfabric.core.EndpointTransport;
import io.jfabric.core.MessageSource;
import io.jfabric.os.SeparateCall;
import io.jfabric.shm.layout.Doorbell;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingReader;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The links that progress reads, in a circle. One that stays quiet is parked, and costs nothing until its sender rings
 * the doorbell, as its {@link WakeWord} asks.
 */
public final class PollSet {
    private static final int POLLS_PER_SWEEP = 8192;

    /** So few links are cheaper to poll than to wake. */
    private static final int ALWAYS_POLLED = 2;

    /** The polls in a row that a busy link gets before the next has its turn. */
    private static final int TURNS = 4;

    private static final RingReader NO_RING = new RingReader(
            Arena.global().allocate(RingLayout.SLOT, RingLayout.SLOT).address(), new RingLayout(0, 1, 0, 0, 0));

    private final Doorbell doorbell;
    private final List<List<InboundLink>> parkedByBit = new ArrayList<>();

    /** The link whose turn it is. */
    private @Nullable InboundLink current;

    /** Its ring. Polls read one even before the first link comes, or the compiler would take that read for a rare one. */
    private RingReader currentRing = NO_RING;

    private final SeparateCall readAll = new SeparateCall(this::readAll);
    private int turnsLeft;
    private int polledCount;
    private int parkedCount;
    private int untilSweep = POLLS_PER_SWEEP;

    /** Whether a link may have work that the short path cannot do. */
    private boolean hasGeneralWork;

    /** Makes an empty set. */
    public PollSet(Doorbell doorbell) {
        this.doorbell = doorbell;
        for (int bit = 0; bit < Doorbell.BITS; bit++) {
            parkedByBit.add(new ArrayList<>());
        }
    }

    /** See {@link EndpointTransport#nextSource}. */
    public @Nullable MessageSource nextSource() {
        boolean hasRecord = currentRing.hasNext();
        return polledCount > 1 ? search(requireNonNull(current)) : hasRecord ? current : null;
    }

    private void setCurrent(@Nullable InboundLink link) {
        current = link;
        currentRing = link == null ? NO_RING : link.requests;
    }

    private @Nullable InboundLink search(InboundLink first) {
        InboundLink link = first;
        while (!link.hasRecord()) {
            link = link.next;
            if (link == first) {
                return null;
            }
        }
        // The turn does not move at every poll, since storing a reference can cost a full fence.
        if (link != first || --turnsLeft <= 0) {
            turnsLeft = TURNS;
            setCurrent(link == first ? link.next : link);
        }
        return link;
    }

    /** Tells whether {@link #poll} has work that the short path cannot do. */
    public boolean needsPoll() {
        return hasGeneralWork
                || (parkedCount > 0 && doorbell.hasRung())
                || (polledCount > ALWAYS_POLLED && --untilSweep <= 0);
    }

    /** Reads a batch from each link that is not parked. */
    public int poll() {
        long rung = doorbell.answer();
        if (rung != 0) {
            wake(rung);
        }
        int work = hasGeneralWork || polledCount > 1 || currentRing.hasNext() ? readAll.call() : 0;
        if (polledCount > ALWAYS_POLLED && --untilSweep <= 0) {
            sweep(false);
        }
        return work;
    }

    private int readAll() {
        boolean fetching = false;
        int work = 0;
        InboundLink link = current;
        for (int left = polledCount; link != null && left > 0; left--, link = link.next) {
            work += link.poll();
            fetching |= link.isFetching();
        }
        hasGeneralWork = fetching; // last, so that the next poll comes back here if a link throws
        return work;
    }

    /** Has the next poll take the general path. */
    void expectGeneralWork() {
        hasGeneralWork = true;
    }

    void add(InboundLink link) {
        InboundLink first = current == null ? link : current;
        InboundLink last = current == null ? link : current.previous;
        link.next = first;
        link.previous = last;
        last.next = link;
        first.previous = link;
        setCurrent(first);
        polledCount++;
    }

    void remove(InboundLink link) {
        if (link.parked) {
            unpark(link);
        }
        unlink(link);
    }

    private void unlink(InboundLink link) {
        link.previous.next = link.next;
        link.next.previous = link.previous;
        setCurrent(--polledCount == 0 ? null : current == link ? link.next : current);
    }

    void unpark(InboundLink link) {
        parkedByBit.get(link.connection.doorbellBit()).remove(link);
        link.parked = false;
        parkedCount--;
        add(link);
        expectGeneralWork();
    }

    private void wake(long bits) {
        for (long left = bits; left != 0; left &= left - 1) {
            List<InboundLink> sharing = parkedByBit.get(Long.numberOfTrailingZeros(left));
            for (int i = sharing.size() - 1; i >= 0; i--) {
                if (!sharing.get(i).connection.isAskingForWakeUp()) {
                    unpark(sharing.get(i));
                }
            }
        }
    }

    /** Tells whether a link has work that needs only more polls, so that the endpoint must not sleep. */
    public boolean canGoOn() {
        InboundLink link = hasGeneralWork ? current : null;
        for (int left = polledCount; link != null && left > 0; left--, link = link.next) {
            if (link.canGoOn()) {
                return true;
            }
        }
        return false;
    }

    /** Asks every sender for a wake-up, and tells whether any new record is now sure to bring one. */
    public boolean prepareToSleep() {
        doorbell.askForWakeUp();
        if (polledCount > ALWAYS_POLLED) {
            sweep(true);
            return current == null;
        }
        boolean reliable =
                true; // so few links stay in the circle, which shortens the way from a wake-up to its message
        InboundLink link = current;
        for (int left = polledCount; link != null && left > 0; left--, link = link.next) {
            reliable &= link.willRing();
        }
        return reliable;
    }

    private void sweep(boolean all) {
        untilSweep = POLLS_PER_SWEEP;
        InboundLink link = current;
        for (int left = polledCount; link != null && left > 0; left--) {
            InboundLink next = link.next;
            if ((link.hasBeenQuiet() || all) && link.willRing()) {
                parkedByBit.get(link.connection.doorbellBit()).add(link);
                link.parked = true;
                parkedCount++;
                unlink(link);
            }
            link = next;
        }
    }
}
