package io.jfabric.runtime.collective;

import static java.util.Objects.requireNonNull;

import io.jfabric.Completion;
import io.jfabric.Memory;
import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Values;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The steps of a non-blocking collective. They are recorded first, and then taken by whichever thread polls. Reused. */
final class RecordedSteps extends Steps {
    /** The most steps that are worth keeping for the next collective. */
    private static final int MOST_KEPT = 256;

    private enum Action {
        SEND,
        RECEIVE,
        WAIT,
        COPY,
        COMBINE_OURS_FIRST,
        COMBINE_THEIRS_FIRST,
        DIVIDE
    }

    /** The arguments of one call of {@link Steps}. */
    private static final class Step {
        Action action = Action.WAIT;

        /** A partner, or a divisor. */
        int number;

        Memory source = Memory.NONE;
        Memory theirs = Memory.NONE;
        Memory target = Memory.NONE;
        long from;
        long to;
        long length;
    }

    private final Communicators shared;
    private final List<Step> recorded = new ArrayList<>();
    private final List<Memory> borrowed = new ArrayList<>();
    private final Span[] spans = {source, target, partial};
    private int count;
    private int next;
    private @Nullable StartedCollective request;

    // What is to be unpacked at the end.
    private @Nullable Values landing;
    private @Nullable Cuts landingParts;

    /** Whether it waits for its messages, and has not been queued to go on. */
    private boolean waits;

    RecordedSteps(Communicators shared) {
        super(shared.messenger, shared.segment);
        this.shared = shared;
    }

    @Override
    boolean blocks() {
        return false;
    }

    /** A domain's memory would take a descriptor for each request. */
    @Override
    Memory enlarge(Memory outgrown, long byteSize) {
        borrowed.add(messenger.spares.take(byteSize));
        return borrowed.getLast();
    }

    private void record(
            Action action, int number, Memory source, long from, Memory theirs, Memory target, long to, long length) {
        if (count == recorded.size()) {
            recorded.add(new Step());
        }
        Step step = recorded.get(count++);
        step.action = action;
        step.source = source;
        step.theirs = theirs;
        step.target = target;
        step.number = number;
        step.from = from;
        step.to = to;
        step.length = length;
    }

    @Override
    void sendInJob(int to, Memory memory, long offset, long length) {
        record(Action.SEND, to, memory, offset, Memory.NONE, Memory.NONE, 0, length);
    }

    @Override
    void receiveInJob(int from, Memory memory, long offset, long length) {
        record(Action.RECEIVE, from, Memory.NONE, 0, Memory.NONE, memory, offset, length);
    }

    @Override
    void finish() {
        record(Action.WAIT, 0, Memory.NONE, 0, Memory.NONE, Memory.NONE, 0, 0);
    }

    @Override
    void copy(Memory from, long fromOffset, Memory to, long toOffset, long length) {
        record(Action.COPY, 0, from, fromOffset, Memory.NONE, to, toOffset, length);
    }

    @Override
    void combine(Memory ours, long from, Memory theirs, boolean oursFirst, Memory result, long to, long length) {
        record(
                oursFirst ? Action.COMBINE_OURS_FIRST : Action.COMBINE_THEIRS_FIRST,
                0,
                ours,
                from,
                theirs,
                result,
                to,
                length);
    }

    @Override
    void divide(Memory memory, long offset, long length, int divisor) {
        record(Action.DIVIDE, divisor, Memory.NONE, 0, Memory.NONE, memory, offset, length);
    }

    @Override
    void unpack(Values values, @Nullable Cuts parts) {
        landing = values;
        landingParts = parts;
    }

    /** Takes the first steps. That is no poll of the application's, so the progress thread stays at work. */
    PendingRequest start() {
        StartedCollective started = new StartedCollective(this);
        request = started;
        shared.started(this, false);
        messenger.schedule(this);
        var _ = messenger.resume();
        return started;
    }

    @Override
    void resume() {
        for (; next < count; next++) {
            Step step = recorded.get(next);
            if (step.action == Action.WAIT && pending > 0) {
                waits = true;
                return;
            }
            take(step);
        }
        shared.ended(this, false);
        StartedCollective ended = requireNonNull(request);
        ended.lastPartner = lastPartner;
        if (landing == null) {
            ended.land(); // which leaves the application's memory alone, and frees the scratch space for the next
        }
        messenger.waits.changed(ended);
    }

    private void take(Step step) {
        switch (step.action) {
            case SEND -> super.sendInJob(step.number, step.source, step.from, step.length);
            case RECEIVE -> super.receiveInJob(step.number, step.target, step.to, step.length);
            case WAIT -> forgetPartners();
            case COPY -> super.copy(step.source, step.from, step.target, step.to, step.length);
            case COMBINE_OURS_FIRST, COMBINE_THEIRS_FIRST ->
                super.combine(
                        step.source,
                        step.from,
                        step.theirs,
                        step.action == Action.COMBINE_OURS_FIRST,
                        step.target,
                        step.to,
                        step.length);
            case DIVIDE -> super.divide(step.target, step.to, step.length, step.number);
        }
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
        return next == count;
    }

    /** Does so once, and then serves another collective. */
    @Override
    void land() {
        if (landing != null) {
            super.unpack(landing, landingParts);
            landing = null;
        }
        boolean isSmall = count <= MOST_KEPT;
        while (!borrowed.isEmpty()) {
            isSmall &= borrowed.getLast().isNative();
            messenger.spares.giveBack(borrowed.removeLast());
        }
        first.clear();
        second.clear();
        third.clear();
        packedSource.clear();
        packedTarget.clear();
        for (Span span : spans) { // so that none of the application's memory is kept alive
            span.set(Memory.NONE, 0, 0, span.type());
        }
        while (count > 0) {
            Step step = recorded.get(--count);
            step.source = Memory.NONE;
            step.target = Memory.NONE;
        }
        next = 0;
        if (isSmall) {
            shared.keep(this);
        }
    }
}
