package io.jfabric.netty;

import io.jfabric.streams.StreamLoop;
import io.netty.channel.IoEvent;
import io.netty.channel.IoHandle;
import io.netty.channel.IoRegistration;
import java.io.IOException;

/** A channel, as its event loop sees it. */
interface FabricIoHandle extends IoHandle {
    /** Starts to use a loop. It is called on that loop's thread. */
    void attach(StreamLoop loop) throws IOException;

    @Override
    default void handle(IoRegistration registration, IoEvent event) {
        throw new UnsupportedOperationException("a fabric channel hears from its loop directly");
    }

    /** Closes the channel, since its loop is shutting down. */
    @Override
    void close();
}
