package io.jfabric.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.jfabric.shm.layout.WakeWord;
import io.jfabric.shm.ring.RingLayout;
import io.jfabric.shm.ring.RingReader;
import io.jfabric.shm.ring.RingWriter;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A receiver that asks for a wake-up sees the new record, or its sender sees the request. */
@JCStressTest
@State
@Outcome(
        id = {"1, 0", "0, 1", "1, 1"},
        expect = ACCEPTABLE,
        desc = "one side has seen the other")
public class ParkingRace {
    static final RingLayout ONE_SLOT = new RingLayout(448, 1, 0, 0, 256);

    /** Where the word lies in the page. */
    static final int WORD = 128;

    private final long base = Pages.blank();
    private final WakeWord word = new WakeWord(base + WORD, WakeWord.FENCED_STREAK);
    private final RingWriter writer = new RingWriter(base, ONE_SLOT);
    private final RingReader reader = new RingReader(base, ONE_SLOT);

    @Actor
    public void sender(II_Result result) {
        writer.publish(1, 0, 0, writer.claim(0), 0);
        result.r1 = word.mustWake() ? 1 : 0;
    }

    @Actor
    public void receiver(II_Result result) {
        result.r2 = word.ask() != WakeWord.Answer.RELIABLE ? -1 : reader.hasNext() ? 1 : 0;
    }
}
