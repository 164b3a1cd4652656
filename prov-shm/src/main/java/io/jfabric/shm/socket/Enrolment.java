package io.jfabric.shm.socket;

import io.jfabric.os.Membarrier;

/** Whether a peer's {@code membarrier} reaches this process. The switchboard asks first, as that takes milliseconds. */
final class Enrolment {
    static final boolean DONE = Membarrier.enrol();

    private Enrolment() {}
}
