package io.jfabric.shm.receive;

import io.jfabric.os.Membarrier;
import io.jfabric.shm.layout.Doorbell;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The links that progress reads. One that stays quiet is parked, and costs nothing until its sender rings the doorbell.
 *
 * <p>A sender publishes a record and then reads whether its link is parked; we mark the link parked and then read
 * whether it has a record. Each pair needs a fence in the middle, or both reads could miss. We run one on the senders'
 * behalf as well, so that they need none.
 */
final class PollSet {
    private static final int POLLS_PER_SWEEP = 8192;

    /** So few links are cheaper to poll than to wake. */
    private static final int ALWAYS_POLLED = 2;

    private final Doorbell doorbell;

    private final List<List<InboundLink>> parkedByBit = new ArrayList<>();
    private @Nullable InboundLink polled;
    private int polledCount;
    private int untilSweep = POLLS_PER_SWEEP;
    private boolean canFence = true;

    PollSet(Doorbell doorbell) {
        this.doorbell = doorbell;

        for (int bit = 0; bit < Doorbell.BITS; bit++) {
            parkedByBit.add(new ArrayList<>());
        }
    }

    int poll() {
        long rung = doorbell.answer();
        if (rung != 0) {
            wake(rung);
        }
        int work = 0;
        for (InboundLink link = polled; link != null; link = link.next) {
            work += link.poll();
        }
        if (polledCount > ALWAYS_POLLED && --untilSweep <= 0) {
            sweep(false);
        }
        return work;
    }

    void add(InboundLink link) {
        link.next = polled;
        polled = link;
        polledCount++;
    }

    void remove(InboundLink link) {
        if (link.parked) {
            unpark(link);
        }
        InboundLink all = takeAll();
        for (InboundLink next; all != null; all = next) {
            next = all.next;
            if (all != link) {
                add(all);
            }
        }
    }

    private @Nullable InboundLink takeAll() {
        InboundLink all = polled;
        polled = null;
        polledCount = 0;
        return all;
    }

    void unpark(InboundLink link) {
        parkedByBit.get(link.connection.doorbellBit()).remove(link);
        link.parked = false;
        link.quiet = false;
        link.memory.setParked(false);
        add(link);
    }

    private void wake(long bits) {
        for (long left = bits; left != 0; left &= left - 1) {
            List<InboundLink> sharing = parkedByBit.get(Long.numberOfTrailingZeros(left));
            for (int i = sharing.size() - 1; i >= 0; i--) {
                if (sharing.get(i).hasWork()) {
                    unpark(sharing.get(i));
                }
            }
        }
    }

    /** Parks every link that can be, and tells whether any new record is now sure to bring a wake-up. */
    boolean prepareToSleep() {
        doorbell.askForWakeUp();
        sweep(true);
        return polled == null;
    }

    private void sweep(boolean all) {
        untilSweep = POLLS_PER_SWEEP;
        boolean marked = false;
        for (InboundLink link = polled; link != null && canFence; link = link.next) {
            if ((all || link.quiet) && link.memory.senderRings()) {
                link.parked = true;
                link.memory.setParked(true);
                marked = true;
            }
            link.quiet = true;
        }
        if (marked) {
            canFence = Membarrier.fenceAll();
            parkMarked();
        }
    }

    private void parkMarked() {
        InboundLink link = takeAll();
        for (InboundLink next; link != null; link = next) {
            next = link.next;
            if (link.parked && (!canFence || link.hasWork())) {
                link.parked = false;
                link.memory.setParked(false);
            }
            if (link.parked) {
                parkedByBit.get(link.connection.doorbellBit()).add(link);
            } else {
                add(link);
            }
        }
    }
}
