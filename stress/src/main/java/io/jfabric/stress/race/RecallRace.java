package io.jfabric.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.jfabric.os.Membarrier;
import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/**
 * The same as {@link ParkingRace}, with a sender that has stopped running fences. The receiver's thread also does the
 * work of the sender's socket thread, which acknowledges the recall.
 */
@JCStressTest
@State
@Outcome(
        id = {"1, 0", "0, 1", "1, 1"},
        expect = ACCEPTABLE,
        desc = "one side has seen the other")
public class RecallRace {
    private static final boolean ENROLLED = Membarrier.enrol();

    private final long base = Pages.blank();
    private final WakeWord word = new WakeWord(base + ParkingRace.WORD, 1);
    private final RingWriter writer = new RingWriter(base, ParkingRace.ONE_SLOT);
    private final RingReader reader = new RingReader(base, ParkingRace.ONE_SLOT);

    public RecallRace() {
        boolean _ = word.mustWake(); // a streak of one, which relaxes the word
    }

    @Actor
    public void sender(II_Result result) {
        writer.publish(1, 0, 0, writer.claim(0), 0);
        result.r1 = word.mustWake() ? 1 : 0;
    }

    @Actor
    public void receiver(II_Result result) {
        boolean recalled = ENROLLED && word.ask() == WakeWord.Answer.MUST_RECALL && word.acknowledge();
        result.r2 = !recalled ? -1 : reader.hasNext() ? 1 : 0;
    }
}
