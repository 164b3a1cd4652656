package io.jfabric.verbs;

import io.jfabric.os.Routine;
import java.util.ArrayDeque;
import java.util.Deque;

/** What has been made through the libraries, to be destroyed in the reverse order. */
public final class Resources implements AutoCloseable {
    private final Verbs verbs;
    private final Deque<Runnable> undo = new ArrayDeque<>();

    public Resources(Verbs verbs) {
        this.verbs = verbs;
    }

    public long own(long object, String destructor) {
        Routine destroy = verbs.get(destructor);
        atClose(() -> destroy.call(object));
        return object;
    }

    public void atClose(Runnable action) {
        undo.push(action);
    }

    @Override
    public void close() {
        while (!undo.isEmpty()) {
            undo.pop().run();
        }
    }
}
