package io.jfabric.benchmarks.streams;

import io.jfabric.netty.FabricIoHandler;
import io.jfabric.netty.FabricServerSocketChannel;
import io.jfabric.netty.FabricSocketChannel;
import io.netty.channel.Channel;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import java.util.Map;

/** A contestant. Each has one event loop a side. */
enum NettyTransport {
    EPOLL,
    NETTY,
    FALLBACK,
    STREAMS;

    EventLoopGroup newGroup() {
        return new MultiThreadIoEventLoopGroup(
                1,
                this == EPOLL
                        ? EpollIoHandler.newFactory()
                        : FabricIoHandler.newFactory(Map.of("FI_STREAMS_PATHS", this == NETTY ? "shm" : "socket")));
    }

    Class<? extends ServerChannel> serverType() {
        return this == EPOLL ? EpollServerSocketChannel.class : FabricServerSocketChannel.class;
    }

    Class<? extends Channel> clientType() {
        return this == EPOLL ? EpollSocketChannel.class : FabricSocketChannel.class;
    }
}
