package io.jfabric.netty;

import io.netty.channel.socket.nio.NioServerSocketChannel;
import java.io.IOException;
import java.nio.channels.SocketChannel;
import java.util.List;

/** Netty's NIO server channel, whose connections are {@link FabricSocketChannel}s. Any TCP client can reach it. */
public final class FabricServerSocketChannel extends NioServerSocketChannel {
    /** Makes a channel that is not bound. */
    public FabricServerSocketChannel() {
        super(FabricIoHandler.UNREGISTERED);
    }

    @Override
    protected int doReadMessages(List<Object> accepted) throws IOException {
        SocketChannel socket = javaChannel().accept();
        if (socket == null) {
            return 0;
        }
        try {
            accepted.add(new FabricSocketChannel(this, socket));
            return 1;
        } catch (RuntimeException e) {
            socket.close();
            throw e;
        }
    }
}
