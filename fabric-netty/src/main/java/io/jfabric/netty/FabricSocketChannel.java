package io.jfabric.netty;

import io.jfabric.streams.FabricChannel;
import io.jfabric.streams.StreamPath;
import io.netty.channel.Channel;
import io.netty.channel.DefaultFileRegion;
import io.netty.channel.FileRegion;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.nio.channels.SocketChannel;

/** Netty's NIO channel on a {@link FabricChannel}, for the loops of a {@link FabricIoHandler}. */
public final class FabricSocketChannel extends NioSocketChannel {
    /** Makes a channel that is not connected. */
    public FabricSocketChannel() {
        super(FabricIoHandler.UNREGISTERED);
    }

    FabricSocketChannel(Channel parent, SocketChannel accepted) {
        super(parent, accepted);
    }

    private FabricChannel stream() {
        return (FabricChannel) javaChannel();
    }

    /** Returns the path that the bytes take now. It changes once the channel is busy, and again when it has been idle. */
    public StreamPath path() {
        return stream().path();
    }

    /** Says why the bytes take that path, and not a faster one. The text is for people to read, and may change. */
    public String pathReason() {
        return stream().pathReason();
    }

    /** Another kind of region may count other bytes than those that it writes. */
    @Override
    protected long doWriteFileRegion(FileRegion region) throws Exception {
        return region.getClass() == DefaultFileRegion.class
                ? stream().send(target -> region.transferTo(target, region.transferred()))
                : super.doWriteFileRegion(region);
    }
}
