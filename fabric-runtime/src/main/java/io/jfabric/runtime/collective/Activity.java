package io.jfabric.runtime.collective;

import io.jfabric.Completion;
import io.jfabric.FailedCompletion;
import java.util.List;

/** Something that has sends or receives under way in a {@link Messenger}. */
public abstract class Activity {
    final Messenger messenger;

    /** Its place in the messenger's table, while it has one. */
    int slot;

    /** Its sends and receives that have not ended. */
    int pending;

    /** Whether the application has been told of its end. */
    boolean reported;

    /** Whether this rank waits for it, and so can do nothing else that would end it. */
    boolean isAwaited;

    Activity(Messenger messenger) {
        this.messenger = messenger;
    }

    /** Takes the end of a send or a receive, which has been counted. */
    abstract void ended(Completion done);

    /** Takes the failure of one with a rank of the job, or with -1 for any. */
    abstract void failed(FailedCompletion failure, int partner);

    /** Looks for a reason why it might never end. It is called a few times a second while this rank waits. */
    abstract void check();

    /** Goes on after all that was pending has ended, outside any handler. */
    void resume() {}

    boolean isOver() {
        return pending == 0;
    }

    /** Waits for the end, or throws if the messenger has given up. */
    final void awaitEnd() {
        isAwaited = true;
        for (int polls = 0; !isOver(); polls++) {
            messenger.step(polls);
        }
    }

    /** Waits for one of some activities that has not been reported, and returns its index; or -1 if there is none. */
    public static int awaitAny(List<?> requests) {
        for (int polls = 0; ; polls++) {
            Activity waiting = null;
            int left = 0;
            for (int i = 0; i < requests.size(); i++) {
                Activity activity = (Activity) requests.get(i);
                if (!activity.reported && activity.isOver()) {
                    activity.reported = true;
                    return i;
                }
                if (!activity.reported) {
                    waiting = activity;
                    left++;
                }
            }
            if (waiting == null) {
                return -1;
            }
            waiting.isAwaited |= left == 1;
            waiting.messenger.step(polls);
        }
    }
}
