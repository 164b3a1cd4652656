package io.jfabric.streams;

/** What a {@link StreamLoop} calls when a channel can go on. It runs on the loop's thread. */
@FunctionalInterface
public interface ReadyHandler {
    /**
     * Takes the operations that the channel is interested in and that would not wait now, as bits of {@link
     * java.nio.channels.SelectionKey}. It is called again for as long as that is so. An end of stream and a failure count as ready.
     */
    void ready(int operations);
}
