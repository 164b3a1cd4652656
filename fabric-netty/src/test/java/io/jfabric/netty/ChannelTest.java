package io.jfabric.netty;

import static org.assertj.core.api.Assertions.assertThat;

import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.core.read.ListAppender;
import io.jfabric.streams.StreamPath;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioDatagramChannel;
import io.netty.util.ResourceLeakDetector;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.SocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import jdk.net.ExtendedSocketOptions;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.slf4j.LoggerFactory;

/** What Netty's suite leaves out: idle loops, shutting down, and connections in great numbers. */
class ChannelTest {
    private static final Map<String, String> EAGER = Map.of("FI_STREAMS_EAGER", "on");
    private final EventLoopGroup servers = new MultiThreadIoEventLoopGroup(1, FabricIoHandler.newFactory(EAGER));
    private final EventLoopGroup clients = new MultiThreadIoEventLoopGroup(1, FabricIoHandler.newFactory(EAGER));
    private final List<String> faults = new CopyOnWriteArrayList<>();
    private final Semaphore events = new Semaphore(0);

    @AfterEach
    void stop() throws InterruptedException {
        for (EventLoopGroup group : List.of(servers, clients)) {
            group.shutdownGracefully(0, 10, TimeUnit.SECONDS).sync();
        }
    }

    private SocketAddress serve(Consumer<Channel> onConnection) throws InterruptedException {
        return new ServerBootstrap()
                .group(servers)
                .channel(FabricServerSocketChannel.class)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        onConnection.accept(channel);
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel()
                .localAddress();
    }

    /** Connects, and counts an event when the connection has ended after so many bytes. */
    private ChannelFuture connect(SocketAddress server, int expected) {
        return new Bootstrap()
                .group(clients)
                .channel(FabricSocketChannel.class)
                .handler(new ChannelInboundHandlerAdapter() {
                    private int count;

                    @Override
                    public void channelRead(ChannelHandlerContext context, Object bytes) {
                        count += ((ByteBuf) bytes).readableBytes();
                        ((ByteBuf) bytes).release();
                    }

                    @Override
                    public void channelInactive(ChannelHandlerContext context) {
                        if (count != expected) {
                            faults.add(count + " bytes");
                        }
                        events.release();
                    }
                })
                .connect(server);
    }

    @Test
    void anIdleLoopUsesNoProcessorTime() throws Exception {
        connect(serve(_ -> {}), 0).sync();
        Callable<Long> used = ManagementFactory.getThreadMXBean()::getCurrentThreadCpuTime;
        long before = clients.submit(used).get();
        Thread.sleep(1000);
        assertThat(clients.submit(used).get() - before).isLessThan(50_000_000);
    }

    @Test
    void whatWasWrittenBeforeAGracefulShutdownArrives() throws Exception {
        var _ = connect(
                serve(channel -> channel.writeAndFlush(channel.alloc().buffer().writeZero(5 << 20))
                        .addListener(_ -> {
                            var _ = servers.shutdownGracefully(0, 10, TimeUnit.SECONDS);
                        })),
                5 << 20);
        events.acquire();
        assertThat(faults).isEmpty();
    }

    @Test
    void aChannelCanMoveToAnotherLoop() throws Exception {
        CompletableFuture<Channel> accepted = new CompletableFuture<>();
        FabricSocketChannel channel = (FabricSocketChannel)
                connect(serve(accepted::complete), 100_000).sync().channel();
        while (channel.path() != StreamPath.SHM) {
            Thread.sleep(1);
        }
        channel.deregister().sync();
        accepted.get()
                .writeAndFlush(channel.alloc().buffer().writeZero(100_000))
                .addListener(ChannelFutureListener.CLOSE);
        servers.register(channel).sync();
        events.acquire();
        assertThat(faults).isEmpty();
    }

    @Test
    void aLoopServesNettysOwnChannelsAndAChannelTakesTheirOptions() throws Exception {
        clients.register(new NioDatagramChannel()).sync().channel().close().sync();
        Channel channel = connect(serve(_ -> {}), 0).sync().channel();
        assertThat(channel.config().setOption(NioChannelOption.of(ExtendedSocketOptions.TCP_KEEPIDLE), 30))
                .isTrue();
    }

    private static long usedHeap() {
        System.gc();
        return ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
    }

    private static long descriptors() throws IOException {
        try (Stream<Path> open = Files.list(Path.of("/proc/self/fd"))) {
            return open.count();
        }
    }

    private void comeAndGo(SocketAddress server, int count) throws InterruptedException {
        events.release(16);
        for (int i = 0; i < count; i++) {
            events.acquire();
            connect(server, 10_000).addListener(done -> {
                if (!done.isSuccess()) {
                    faults.add(done.cause().toString());
                    events.release();
                }
            });
        }
        events.acquire(16);
        assertThat(faults).isEmpty();
        Thread.sleep(1500); // for the rings to go
    }

    @Tag("slow")
    @Test
    @Timeout(300)
    void connectionsThatComeAndGoLeakNothing() throws Exception {
        ResourceLeakDetector.setLevel(ResourceLeakDetector.Level.PARANOID);
        Logger detector = (Logger) LoggerFactory.getLogger(ResourceLeakDetector.class);
        ListAppender<ILoggingEvent> reports = new ListAppender<>();
        reports.start();
        detector.addAppender(reports);
        SocketAddress server =
                serve(channel -> channel.writeAndFlush(channel.alloc().buffer().writeZero(10_000))
                        .addListener(ChannelFutureListener.CLOSE));
        comeAndGo(server, 1000);
        long heap = usedHeap();
        long descriptors = descriptors();
        comeAndGo(server, Integer.getInteger("jfabric.test.clients", 3000));
        assertThat(usedHeap() - heap).isLessThan(500_000);
        assertThat(descriptors())
                .isLessThanOrEqualTo(descriptors + 4); // the two loops may only now have woken each other
        comeAndGo(server, 10); // since the detector reports at the next allocation
        assertThat(reports.list).isEmpty();

        ByteBufAllocator.DEFAULT.buffer().writeByte(0); // a leak, to show that one would have been seen
        detector.setAdditive(false);
        while (reports.list.isEmpty()) {
            System.gc();
            ByteBufAllocator.DEFAULT.buffer().release();
        }
    }
}
