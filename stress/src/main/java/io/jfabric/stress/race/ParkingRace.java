package io.jfabric.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.jfabric.os.Membarrier;
import io.jfabric.shm.layout.Link;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A receiver that parks a link sees the new record, or its sender, which runs no fence, sees the link parked. */
@JCStressTest
@State
@Outcome(
        id = {"1, 0", "0, 1", "1, 1"},
        expect = ACCEPTABLE,
        desc = "one side has seen the other")
public class ParkingRace {
    private static final RingLayout ONE_SLOT = new RingLayout(448, 1, 0, 0, 256);
    private static final boolean ENROLLED = Membarrier.enrol();

    private final long base = Pages.blank();
    private final Link link = new Link(base);
    private final RingWriter writer = new RingWriter(base, ONE_SLOT);
    private final RingReader reader = new RingReader(base, ONE_SLOT);

    @Actor
    public void sender(II_Result result) {
        writer.publish(1, 0, 0, writer.claim(0), 0);
        result.r1 = link.isParked() ? 1 : 0;
    }

    @Actor
    public void receiver(II_Result result) {
        link.setParked(true);
        result.r2 = !ENROLLED || !Membarrier.fenceAll() ? -1 : reader.hasNext() ? 1 : 0;
    }
}
