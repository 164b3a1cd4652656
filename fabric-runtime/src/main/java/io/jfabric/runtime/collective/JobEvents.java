package io.jfabric.runtime.collective;

import io.jfabric.management.JobMXBean;
import io.jfabric.os.monitor.Recorder;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;
import jdk.jfr.Threshold;
import org.jspecify.annotations.Nullable;

/** Tells the flight {@link Recorder} what a rank does. */
final class JobEvents {
    private JobEvents() {}

    static @Nullable Collective startCollective() {
        try {
            if (Recorder.isOn()) {
                Collective event = new Collective();
                event.begin();
                return event;
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // the event is dropped
        }
        return null;
    }

    static void finish(Collective event, CallLog.Kind kind, Team team, long byteCount) {
        try {
            event.kind = kind.name();
            event.communicator = team.contexts[team.rank];
            event.number = team.calls;
            event.bytes = byteCount;
            event.commit();
        } catch (OutOfMemoryError | LinkageError _) {
            // the event is dropped
        }
    }

    static @Nullable RankWait startWait(Activity awaited) {
        try {
            RankWait event = Recorder.isOn() ? new RankWait() : null;
            if (event != null && event.isEnabled()) {
                event.what = awaited.describeAnyWait();
                event.begin();
                return event;
            }
        } catch (OutOfMemoryError | LinkageError _) {
            // the event is dropped
        }
        return null;
    }

    static void finish(RankWait event, Activity awaited) {
        try {
            event.rank = awaited.isOver() ? awaited.lastPartner : Messenger.ANYONE;
            event.commit();
        } catch (OutOfMemoryError | LinkageError _) {
            // the event is dropped
        }
    }

    @Name("io.jfabric.Job")
    @Label("Job")
    @Category("jfabric")
    @Period("everyChunk")
    @StackTrace(false)
    static final class Job extends Event {
        @Label("Job")
        @Description("A text that is the same in all ranks of one job")
        String job = "";

        @Label("Rank")
        int rank;

        @Label("Size")
        int size;

        @Label("Communicators' Endpoint")
        String communicatorEndpoint = "";

        @Label("Collectives")
        long collectives;

        @Label("Waits")
        @Description("The waits that have not ended, and so have no event yet")
        String waits = "";

        static void record(String job, JobMXBean rank) {
            Job event = new Job();
            event.job = job;
            event.rank = rank.getRank();
            event.size = rank.getSize();
            event.communicatorEndpoint = rank.getCommunicatorEndpoint();
            event.collectives = rank.getCollectives();
            event.waits = String.join("; ", rank.waits());
            event.commit();
        }
    }

    @Name("io.jfabric.Collective")
    @Label("Collective")
    @Description("A blocking collective")
    @Category("jfabric")
    @Threshold("1 ms")
    static final class Collective extends Event {
        @Label("Kind")
        String kind = "";

        @Label("Communicator")
        @Description("This rank's number for it, which is 0 for the world")
        int communicator;

        @Label("Number")
        @Description("Its place among the communicator's collectives, which is the same in all ranks")
        long number;

        @Label("Source")
        @DataAmount
        long bytes;
    }

    @Name("io.jfabric.RankWait")
    @Label("Rank Wait")
    @Description("A wait in a communicator or a window, from when its thread has stopped spinning")
    @Category("jfabric")
    @Threshold("1 ms")
    static final class RankWait extends Event {
        @Label("Awaited Rank")
        @Description("The rank of the job whose message or receive has ended the wait, or -1")
        int rank;

        @Label("Wait")
        String what = "";
    }
}
