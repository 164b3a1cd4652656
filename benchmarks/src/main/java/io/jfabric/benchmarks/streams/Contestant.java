package io.jfabric.benchmarks.streams;

import io.jfabric.benchmarks.Turns;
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
import java.io.IOException;

/** What a program runs on. Those on Netty have one event loop a side, and the others one thread. */
enum Contestant {
    EPOLL(false, ""),
    NETTY(false, "shm"),
    NETTY_ON_TCP(false, "socket"),
    SOCKET(false, ""),
    STREAM_SOCKET(false, "shm"),
    AGENT(true, "shm"),
    AGENT_ON_TCP(true, "socket");

    private final boolean hasAgent;
    private final String paths;

    Contestant(boolean hasAgent, String paths) {
        this.hasAgent = hasAgent;
        this.paths = paths;
    }

    /** Returns the same program without jfabric. */
    Contestant rival() {
        return compareTo(SOCKET) < 0 ? EPOLL : SOCKET;
    }

    Process launch(String... arguments) throws IOException {
        ProcessBuilder java = Turns.command(Side.class, arguments);
        java.environment().put("FI_STREAMS_PATHS", paths);
        if (hasAgent) {
            java.command().add(1, "-javaagent:" + System.getProperty("agent"));
        }
        return java.start();
    }

    EventLoopGroup newGroup() {
        return new MultiThreadIoEventLoopGroup(
                1, this == EPOLL ? EpollIoHandler.newFactory() : FabricIoHandler.newFactory());
    }

    Class<? extends ServerChannel> serverType() {
        return this == EPOLL ? EpollServerSocketChannel.class : FabricServerSocketChannel.class;
    }

    Class<? extends Channel> clientType() {
        return this == EPOLL ? EpollSocketChannel.class : FabricSocketChannel.class;
    }
}
