package io.jfabric.runtime.collective;

import io.jfabric.management.JobMXBean;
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

/** The flight recorder's events of a rank. Their classes may be used only if the recorder is on. */
final class JobEvents {
    private JobEvents() {}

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

        static Collective start() {
            Collective event = new Collective();
            event.begin();
            return event;
        }

        void finish(CallLog.Kind called, Team team, long byteCount) {
            kind = called.name();
            communicator = team.contexts[team.rank];
            number = team.calls;
            bytes = byteCount;
            commit();
        }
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

        static @Nullable RankWait start(Activity awaited) {
            RankWait event = new RankWait();
            if (!event.isEnabled()) {
                return null;
            }
            event.what = awaited.describeAnyWait();
            event.begin();
            return event;
        }

        void finish(Activity awaited) {
            rank = awaited.isOver() ? awaited.lastPartner : Messenger.ANYONE;
            commit();
        }
    }
}
