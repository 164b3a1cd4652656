package io.jfabric.streams;

import io.jfabric.os.Log;
import java.util.function.Consumer;

/** The logger of streams. It starts the JDK's logging only for its first message, which a first connect would wait for. */
final class DebugLog implements Consumer<String> {
    @Override
    public void accept(String message) {
        new Log("io.jfabric.streams").log(System.Logger.Level.DEBUG, message);
    }
}
