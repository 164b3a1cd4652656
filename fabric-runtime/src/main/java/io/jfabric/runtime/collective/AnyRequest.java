package io.jfabric.runtime.collective;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A wait for the first of some requests. */
final class AnyRequest extends Activity {
    private final List<?> requests;

    /** The first that has ended. */
    private int index = -1;

    private AnyRequest(Messenger messenger, List<?> requests) {
        super(messenger);
        this.requests = requests;
    }

    static int await(List<?> requests) {
        for (Object request : requests) {
            if (request instanceof Activity first) {
                return new AnyRequest(first.messenger, requests).await();
            }
        }
        return -1;
    }

    private int await() {
        messenger.enter();
        try {
            messenger.waits.await(this);
            if (index >= 0) {
                Activity found = (Activity) requests.get(index);
                found.land();
                found.isReported = true;
            }
            return index;
        } finally {
            messenger.exit();
        }
    }

    /** A receive whose senders have all left is given up only if nothing else could end this wait. */
    @Override
    boolean isOver() {
        Activity last = null;
        boolean hasHope = false;
        for (int i = 0; i < requests.size(); i++) {
            if (requests.get(i) instanceof Activity request && !request.isReported) {
                if (request.isOver()) {
                    index = i;
                    lastPartner = request.lastPartner;
                    return true;
                }
                last = request;
                hasHope |= !request.isDeserted();
            }
        }
        if (last != null && !hasHope) {
            last.isAwaited = true;
        }
        return last == null;
    }

    @Override
    boolean dependsOnOthers() {
        return true;
    }

    @Override
    @Nullable
    String describe() {
        return requests.stream()
                .filter(request -> request instanceof Activity activity && !activity.isReported)
                .findFirst()
                .map(request -> ((Activity) request).describe())
                .map(first -> first + ", or for another request")
                .orElse(null);
    }
}
