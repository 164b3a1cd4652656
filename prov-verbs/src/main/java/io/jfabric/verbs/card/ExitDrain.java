package io.jfabric.verbs.card;

import io.jfabric.os.ExitWait;
import io.jfabric.verbs.Abi;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;

/**
 * Keeps the JVM from exiting until the peers have the promised packets of an endpoint that is still open, since the card stops with
 * the process. Other threads may still be using the endpoint, so this reads no completion. It reads each peer's beacon instead.
 */
record ExitDrain(VerbsContext context, Switchboard switchboard, QueuePairs queuePairs, Beacon beacon, SendRequest read)
        implements LongConsumer {
    private static final long PAUSE_NANOS = 1_000_000;

    private enum Step {
        WAIT,
        DONE,
        FAILED
    }

    @Override
    public void accept(long exitBegan) {

        Map<Requester, Notice.Terms> asked = new HashMap<>(); // on which connection, since a wrong key ends one
        List<Requester> owing = new ArrayList<>(switchboard.requesters());
        while (!owing.isEmpty()) {
            boolean isLate =
                    System.nanoTime() - exitBegan > context.settings.patience().toNanos();
            owing.removeIf(requester -> {
                Step step = step(requester, asked);
                if (step == Step.FAILED || (step == Step.WAIT && isLate)) {
                    ExitWait.warn("completed sends to " + requester.session.address()
                            + " may not have arrived: it has not acknowledged them");
                }
                return step != Step.WAIT || isLate;
            });
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        switchboard.leave();
    }

    private Step step(Requester requester, Map<Requester, Notice.Terms> asked) {
        synchronized (switchboard) {
            if (!requester.hasPromises() || requester.session.isPeerLeaving || switchboard.isClosed()) {
                return Step.DONE;
            }
            if (requester.state == Requester.State.CALLING || requester.queuePair == 0) {
                return requester.session.failure == null ? Step.WAIT : Step.FAILED;
            }
            if (!requester.terms.equals(asked.put(requester, requester.terms))) {
                boolean _ = beacon.describe(read, requester.terms, requester.index)
                        .post(requester.queuePair, 0, Abi.IBV_WR_RDMA_READ, 0);
            }
            if (beacon.hasReceipt(requester.index)) {
                return Step.DONE;
            }
            return requester.session.failure != null || queuePairs.hasStopped(requester.queuePair)
                    ? Step.FAILED
                    : Step.WAIT;
        }
    }
}
