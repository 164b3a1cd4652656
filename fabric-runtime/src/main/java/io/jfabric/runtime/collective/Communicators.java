package io.jfabric.runtime.collective;

import io.jfabric.Capability;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Values;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/** What the communicators of one rank share. */
public final class Communicators {
    /** The most started sends and collectives, which the endpoint takes even if all are for one rank. */
    static final int MAX_SENDS = 250_000;

    static final int MAX_RECEIVES = 1_000_000;

    private static final int MAX_SPARE_RECORDINGS = 32;
    // The segments of a reduction. In shared memory, one stays in the cache. On a network, it is worth its round trips.
    static final long NEAR_SEGMENT = 256 << 10;
    private static final long FAR_SEGMENT = 2 << 20;

    private static final long WORLD = 0x6a66616272696321L;

    final Messenger messenger;
    final long segment;
    final WeakCache<Values> views = new WeakCache<>();

    /** A number for each rank of the job, which is equal for those that shared memory joins. */
    final int[] hosts;

    // What the next blocking call uses, unless one is using it.
    private final Steps usualSteps;
    private final Transmission usualTransmission;

    private final List<Steps> spareSteps = new ArrayList<>();
    private final List<RecordedSteps> spareRecordings = new ArrayList<>();
    private final AtomicLong lastContext = new AtomicLong();
    private boolean areUsualStepsTaken;
    private boolean isUsualTransmissionTaken;
    private int sends;
    private int receives;
    private int synchronousSends;

    /** Starts with no communicator. */
    public Communicators(Messenger messenger, int[] hosts) {
        this.messenger = messenger;
        this.hosts = hosts;
        segment = messenger.domain.info().has(Capability.REMOTE_COMM) ? FAR_SEGMENT : NEAR_SEGMENT;
        messenger.enter();
        try {
            usualSteps = messenger.open(new Steps(messenger, segment));
            usualTransmission = messenger.open(new Transmission(this, Transmission.Use.BLOCKING));
        } finally {
            messenger.exit();
        }
    }

    /** Makes the communicator of all ranks. */
    public Communicator world() {
        return of(IntStream.range(0, hosts.length).toArray(), new int[hosts.length], WORLD);
    }

    TeamCommunicator of(int[] members, int[] contexts, long id) {
        return new TeamCommunicator(this, new Team(members, contexts, messenger.rank, id));
    }

    /** Returns a number that no other communicator of this rank has had. */
    int newContext() {
        long context = lastContext.incrementAndGet();
        if (context > Integer.MAX_VALUE) {
            throw new FabricException(Errno.ENOMEM, "a rank can make " + Integer.MAX_VALUE + " communicators in all");
        }
        return (int) context;
    }

    int nextSynchronousSend() {
        return ++synchronousSends;
    }

    Steps takeSteps() {
        if (!areUsualStepsTaken) {
            areUsualStepsTaken = true;
            return usualSteps;
        }
        return spareSteps.isEmpty() ? messenger.open(new Steps(messenger, segment)) : spareSteps.removeLast();
    }

    void giveBack(Steps steps) {
        if (steps.equals(usualSteps)) {
            areUsualStepsTaken = false;
        } else {
            spareSteps.add(steps);
        }
    }

    RecordedSteps takeRecordedSteps() {
        return spareRecordings.isEmpty() ? new RecordedSteps(this) : spareRecordings.removeLast();
    }

    void keep(RecordedSteps landed) {
        if (spareRecordings.size() < MAX_SPARE_RECORDINGS) {
            spareRecordings.add(landed);
        }
    }

    Transmission takeTransmission() {
        if (!isUsualTransmissionTaken) {
            isUsualTransmissionTaken = true;
            return usualTransmission;
        }
        return messenger.open(new Transmission(this, Transmission.Use.BLOCKING));
    }

    void giveBack(Transmission call) {
        call.giveBackBuffers();
        if (call.equals(usualTransmission)) {
            isUsualTransmissionTaken = false;
        } else {
            messenger.close(call);
        }
    }

    /** Throws if there is no room for another request. */
    void checkRoom(boolean isReceive) {
        if (isReceive ? receives == MAX_RECEIVES : sends == MAX_SENDS) {
            var _ = messenger.waits.poll();
        }
        if (isReceive ? receives == MAX_RECEIVES : sends == MAX_SENDS) {
            throw new FabricException(
                    Errno.ENOMEM,
                    "a rank may have " + (isReceive ? MAX_RECEIVES + " receives" : MAX_SENDS + " sends and collectives")
                            + " under way",
                    "wait for some of them first",
                    null);
        }
    }

    void started(Activity request, boolean isReceive) {
        messenger.open(request);
        count(isReceive, 1);
        messenger.progressThread.addClient();
    }

    void ended(Activity request, boolean isReceive) {
        messenger.close(request);
        count(isReceive, -1);
        messenger.progressThread.clients--;
    }

    private void count(boolean isReceive, int change) {
        receives += isReceive ? change : 0;
        sends += isReceive ? 0 : change;
    }
}
