package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.FailedCompletion;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Something that has operations under way in a {@link Messenger}. Its fields are guarded by that one's lock. */
public abstract class Activity {
    final Messenger messenger;

    /** Its place in the messenger's table, while it has one. */
    int slot;

    /** Its operations that have not ended. */
    int pending;

    /** The rank of the job that its latest operation to end was with, if that is known. */
    int lastPartner = Messenger.ANYONE;

    /** Whether the application has been told of its end. */
    boolean isReported;

    /** Whether the application has waited for it, or asked about it. */
    boolean isAwaited;

    /** The thread that sleeps until its end. */
    @Nullable
    Thread sleeper;

    Activity(Messenger messenger) {
        this.messenger = messenger;
    }

    /** Takes the end of an operation, which has been counted. */
    void ended(Completion done) {}

    /** Takes the failure of one with a rank of the job, or with {@link Messenger#ANYONE}. */
    void failed(FailedCompletion failure, int partner) {}

    /** Looks for a reason why it might never end. It is called a few times a second while this rank waits or polls. */
    void check() {}

    /** Goes on after it has been {@linkplain Messenger#schedule scheduled}, outside any handler. */
    void resume() {}

    /** Copies what has come to scratch space to the application's memory. Only the application's threads call this. */
    void land() {}

    boolean isOver() {
        return pending == 0;
    }

    /** Tells whether the ranks that could end it have all left. */
    boolean isDeserted() {
        return false;
    }

    /** Tells whether it ends by the ends of other activities. */
    boolean dependsOnOthers() {
        return false;
    }

    /** Says what it waits for, or returns {@code null} if that needs no call of another rank's application. */
    @Nullable
    String describe() {
        return null;
    }

    final String describeAnyWait() {
        return Objects.requireNonNullElse(describe(), "for its operations to end");
    }

    /** Tells whether the work of the library itself is all that this does. */
    boolean isInternal() {
        return false;
    }

    /** Waits for the end of a request. */
    final void awaitRequest() {
        messenger.enter();
        try {
            isReported = true;
            messenger.waits.await(this);
            land();
        } finally {
            messenger.exit();
        }
    }

    /** Drives all requests, and tells whether this one has ended. */
    public final boolean test() {
        messenger.enter();
        try {
            isAwaited = true;
            if (!isOver()) {
                messenger.progress();
            }
            if (isOver()) {
                land();
            }
            return isOver();
        } finally {
            messenger.exit();
        }
    }

    /** Waits for one of some activities that has not been reported, and returns its index; or -1 if there is none. */
    public static int awaitAny(List<?> requests) {
        return AnyRequest.await(requests);
    }
}
