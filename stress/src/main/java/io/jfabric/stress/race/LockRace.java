package io.jfabric.stress.race;

import static org.openjdk.jcstress.annotations.Expect.ACCEPTABLE;

import io.jfabric.os.BiasedLock;
import org.openjdk.jcstress.annotations.Actor;
import org.openjdk.jcstress.annotations.JCStressTest;
import org.openjdk.jcstress.annotations.Outcome;
import org.openjdk.jcstress.annotations.State;
import org.openjdk.jcstress.infra.results.II_Result;

/** Two threads count under a lock that is biased at every chance: no count is lost. */
@JCStressTest
@State
@Outcome(
        id = {"3, 6", "4, 6", "5, 6", "6, 3", "6, 4", "6, 5"},
        expect = ACCEPTABLE,
        desc = "the last sees all six")
public class LockRace {
    private final BiasedLock lock = new BiasedLock(0);
    private int count;

    @Actor
    public void one(II_Result result) {
        result.r1 = countThrice();
    }

    @Actor
    public void other(II_Result result) {
        result.r2 = countThrice();
    }

    private int countThrice() {
        int last = 0;
        for (int i = 0; i < 3; i++) {
            lock.lock();
            try {
                last = ++count;
            } finally {
                lock.unlock();
            }
        }
        return last;
    }
}
