package io.jfabric.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.jfabric.os.Window;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A reader sees a record whole or not at all, and a writer reuses a slot only after it has been read. */
@JCStressTest
@State
@Outcome(id = "1, 0", expect = ACCEPTABLE, desc = "the second record is not there yet")
@Outcome(id = "1, 2", expect = ACCEPTABLE, desc = "both are whole")
public class RingRace {
    private static final RingLayout ONE_SLOT = new RingLayout(0, 1, 256, 256, 128);
    private static final int LENGTH = 64;
    private static final int TRIES = 20;

    private final long base = Pages.blank();
    private final RingWriter writer = new RingWriter(base, ONE_SLOT);
    private final RingReader reader = new RingReader(base, ONE_SLOT);

    public RingRace() {
        write(1);
    }

    @Actor
    public void writer() {
        write(2);
    }

    @Actor
    public void reader(II_Result result) {
        result.r1 = read();
        result.r2 = read();
    }

    private void write(long value) {
        for (int i = 0; i < TRIES; i++) {
            long payload = writer.claim(LENGTH);
            if (payload != RingWriter.FULL) {
                Window.set(payload + LENGTH - Long.BYTES, value);
                writer.publish(1, value, value, payload, LENGTH);
                return;
            }
        }
    }

    /** Returns the next record's value, 0 if none comes, or -1 if it is torn. */
    private int read() {
        for (int i = 0; i < TRIES; i++) {
            if (reader.next()) {
                long value = reader.first();
                boolean whole = value != 0
                        && reader.second() == value
                        && Window.get(reader.payload() + LENGTH - Long.BYTES) == value;
                reader.advance();
                reader.commit();
                return whole ? (int) value : -1;
            }
        }
        return 0;
    }
}
