package io.jfabric.runtime.collective;

import io.jfabric.runtime.PendingRequest;
import io.jfabric.runtime.Status;

/** The request of a send that has ended within the call that started it. */
final class EndedSend extends Activity implements PendingRequest {
    EndedSend(Messenger messenger) {
        super(messenger);
    }

    @Override
    public Status await() {
        isReported = true;
        return new Status();
    }

    @Override
    public boolean cancel() {
        return false;
    }
}
