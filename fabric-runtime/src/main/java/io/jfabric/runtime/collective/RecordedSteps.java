package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.Memory;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import java.util.ArrayDeque;
import java.util.Deque;

/** The steps of a non-blocking collective. They are recorded first, and then taken whenever this rank drives its messenger. */
final class RecordedSteps extends Steps implements PendingRequest {
    /** Marks a wait among the steps, and is never run. */
    private static final Runnable WAIT = Thread::onSpinWait;

    private final Deque<Runnable> left = new ArrayDeque<>();
    private boolean over;

    /** Whether it waits for its messages, and has not been queued to go on. */
    private boolean waits;

    RecordedSteps(Messenger messenger) {
        super(messenger, null);
    }

    @Override
    void sendInJob(int to, Memory memory, long offset, long length) {
        left.add(() -> super.sendInJob(to, memory, offset, length));
    }

    @Override
    void receiveInJob(int from, Memory memory, long offset, long length) {
        left.add(() -> super.receiveInJob(from, memory, offset, length));
    }

    @Override
    void finish() {
        left.add(WAIT);
    }

    @Override
    void copy(Memory from, long fromOffset, Memory to, long toOffset, long length) {
        left.add(() -> super.copy(from, fromOffset, to, toOffset, length));
    }

    @Override
    void combine(Memory ours, long from, Memory theirs, Memory result, long to, long length) {
        left.add(() -> super.combine(ours, from, theirs, result, to, length));
    }

    @Override
    void unpack(Values values, Memory packed) {
        left.add(() -> super.unpack(values, packed));
    }

    PendingRequest start() {
        messenger.open(this);
        messenger.schedule(this);
        messenger.progress();
        return this;
    }

    @Override
    void resume() {
        for (Runnable step; (step = left.peek()) != null; left.remove()) {
            if (!step.equals(WAIT)) {
                step.run();
            } else if (pending > 0) {
                waits = true;
                return;
            } else {
                forgetReceives();
            }
        }
        over = true;
        messenger.close(this);
    }

    @Override
    void ended(Completion done) {
        super.ended(done);
        if (waits && pending == 0) {
            waits = false;
            messenger.schedule(this);
        }
    }

    @Override
    boolean isOver() {
        return over;
    }

    @Override
    public Status await() {
        reported = true;
        awaitEnd();
        return new Status();
    }

    @Override
    public boolean test() {
        if (!over) {
            messenger.progress();
        }
        return over;
    }

    @Override
    public boolean cancel() {
        return false;
    }
}
