package io.jfabric.runtime.collective;

import io.jfabric.Address;
import io.jfabric.management.JobMXBean;
import io.jfabric.os.monitor.Monitor;
import io.jfabric.os.monitor.Subject;
import java.util.IdentityHashMap;
import java.util.List;

/** A rank as JMX and the flight recorder see it. A reducer of the application's may hold the lock, so this only glances. */
public final class JobBean implements JobMXBean, Subject {
    private final Messenger messenger;
    private final Address application;

    /** Describes the rank that has a messenger, and another endpoint for the application. */
    public JobBean(Messenger messenger, Address application) {
        this.messenger = messenger;
        this.application = application;
    }

    @Override
    public String type() {
        return "Job";
    }

    @Override
    public List<Class<?>> periodicEvents() {
        return List.of(JobEvents.Job.class);
    }

    @Override
    public void record(Class<?> event) {
        JobEvents.Job.record(messenger.peers[0].address().toString(), this);
    }

    @Override
    public int getRank() {
        return messenger.rank;
    }

    @Override
    public int getSize() {
        return messenger.peers.length;
    }

    @Override
    public String getApplicationEndpoint() {
        return application.toString();
    }

    @Override
    public String getCommunicatorEndpoint() {
        return messenger.endpoint.address().toString();
    }

    @Override
    public long getCollectives() {
        return messenger.log.calls;
    }

    @Override
    public List<String> waits() {
        return Monitor.glance(() -> new IdentityHashMap<>(messenger.waits.waiters)
                .entrySet().stream()
                        .map(waiter -> nameOf(waiter.getKey()) + " waits "
                                + waiter.getValue().describeAnyWait())
                        .sorted()
                        .toList());
    }

    private static String nameOf(Thread thread) {
        return "thread " + (thread.getName().isEmpty() ? "#" + thread.threadId() : '"' + thread.getName() + '"');
    }

    @Override
    public String explainTag(long tag, long ignore) {
        return Tags.explain(tag, ignore);
    }
}
