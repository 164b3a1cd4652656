package io.jfabric.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.jfabric.shm.layout.Doorbell;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** A receiver that goes to sleep while a sender rings either sees the bit or is woken. */
@JCStressTest
@State
@Outcome(
        id = {"1, 0", "0, 1", "1, 1"},
        expect = ACCEPTABLE,
        desc = "one side has seen the other")
public class DoorbellRace {
    private final Doorbell doorbell = new Doorbell(Pages.blank());

    @Actor
    public void sender(II_Result result) {
        result.r1 = doorbell.ring(0) ? 1 : 0;
    }

    @Actor
    public void receiver(II_Result result) {
        doorbell.askForWakeUp();
        result.r2 = (int) doorbell.answer();
    }
}
