package io.jfabric.conformance.harness;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** A process that one testbed after another borrows, since starting a JVM takes longer than most tests. */
public final class SpareChild implements AutoCloseable {
    private @Nullable Child child;

    /** Makes a spare, whose process starts when it is first borrowed. */
    public SpareChild() {}

    Child lendTo(Testbed testbed) {
        if (child == null) {
            child = new Child(testbed, _ -> {}, List.of());
        }
        child.moveTo(testbed);
        return child;
    }

    /** Closes what the last borrower has opened. A process that is dead or stuck is replaced. */
    public void takeBack() {
        if (child != null && !child.clear()) {
            close();
        }
    }

    @Override
    public void close() {
        if (child != null) {
            child.kill();
            child = null;
        }
    }
}
