package io.jfabric.efa.verbs;

import io.jfabric.os.Routine;
import java.util.ArrayDeque;
import java.util.Deque;

/** What has been made through the libraries, to be destroyed in the reverse order. */
final class Resources implements AutoCloseable {
    private final Verbs verbs;
    private final Deque<Runnable> undo = new ArrayDeque<>();

    Resources(Verbs verbs) {
        this.verbs = verbs;
    }

    long own(long object, String destructor) {
        Routine destroy = verbs.get(destructor);
        atClose(() -> destroy.call(object));
        return object;
    }

    void atClose(Runnable action) {
        undo.push(action);
    }

    @Override
    public void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }
}
