package io.jfabric.runtime.collective;

import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;
import org.jspecify.annotations.Nullable;

/** The request of a non-blocking collective. It outlives its steps, which serve the next one. */
final class StartedCollective extends Activity implements PendingRequest {
    /** There are none once they have landed. */
    private @Nullable RecordedSteps steps;

    StartedCollective(RecordedSteps steps) {
        super(steps.messenger);
        this.steps = steps;
    }

    @Override
    boolean isOver() {
        return steps == null || steps.isOver();
    }

    @Override
    void land() {
        if (steps != null) {
            steps.land();
            steps = null;
        }
    }

    @Override
    @Nullable
    String describe() {
        return steps == null ? null : steps.describe();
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
