package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.Memory;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;
import io.jfabric.runtime.Values;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/** The steps of a non-blocking collective. They are recorded first, and then taken by whichever thread polls. */
final class RecordedSteps extends Steps implements PendingRequest {
    /** Marks a wait among the steps, and is never run. */
    private static final Runnable WAIT = Thread::onSpinWait;

    private final Communicators shared;
    private final Deque<Runnable> left = new ArrayDeque<>();
    private @Nullable Runnable landing;
    private boolean isOver;

    /** Whether it waits for its messages, and has not been queued to go on. */
    private boolean waits;

    RecordedSteps(Communicators shared) {
        super(shared.messenger, null);
        this.shared = shared;
    }

    @Override
    boolean blocks() {
        return false;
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
    void divide(Memory memory, long offset, long length, int divisor) {
        left.add(() -> super.divide(memory, offset, length, divisor));
    }

    @Override
    void unpack(Values values, @Nullable Cuts parts) {
        landing = () -> super.unpack(values, parts);
    }

    /** Takes the first steps. That is no poll of the application's, so the progress thread stays at work. */
    PendingRequest start() {
        shared.started(this, false);
        messenger.schedule(this);
        var _ = messenger.resume();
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
                forgetPartners();
            }
        }
        isOver = true;
        shared.ended(this, false);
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
    void land() {
        if (landing != null) {
            landing.run();
            landing = null;
        }
    }

    @Override
    boolean isOver() {
        return isOver;
    }

    @Override
    public Status await() {
        awaitRequest();
        return new Status();
    }

    @Override
    public boolean cancel() {
        return false;
    }
}
