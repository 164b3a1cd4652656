package io.jfabric.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Echoes and streams in handlers, so that no thread but the two event loops takes part. */
@SuppressWarnings("FutureReturnValueIgnored") // a void promise has no result
final class NettyProgram implements Program {
    private static final long PAUSE_MICROS = 2000;

    private final Contestant transport;
    private final Work work;
    private final EventLoopGroup group;
    private final ByteBuf message;
    private @Nullable Client client;
    private long waited;
    private @Nullable InetSocketAddress server;

    NettyProgram(Contestant transport, Work work) {
        this.transport = transport;
        this.work = work;
        group = transport.newGroup();
        message = Unpooled.directBuffer(work.size).writeZero(work.size);
    }

    @Override
    public int serve() throws InterruptedException {
        Channel listener = new ServerBootstrap()
                .group(group)
                .channel(transport.serverType())
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        channel.pipeline().addLast(new Server());
                    }
                })
                .bind(InetAddress.getLoopbackAddress(), 0)
                .sync()
                .channel();
        return ((InetSocketAddress) listener.localAddress()).getPort();
    }

    private final class Server extends ChannelInboundHandlerAdapter {
        private long count;

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            if (work != Work.STREAM) {
                context.writeAndFlush(bytes, context.voidPromise());
                return;
            }
            count += ((ByteBuf) bytes).readableBytes();
            ((ByteBuf) bytes).release();
            if (count == (long) Work.BURST * work.size) {
                count = 0;
                context.writeAndFlush(message.retainedSlice(0, 1), context.voidPromise());
            }
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable clientHasGone) {
            context.close();
        }
    }

    @Override
    public void connect(InetSocketAddress server) throws InterruptedException {
        Bootstrap bootstrap = new Bootstrap().group(group).channel(transport.clientType());
        client = new Client();
        client.channel = bootstrap.handler(client).connect(server).sync().channel();
        this.server = server;
        if (work == Work.CROWDED_ECHO) {
            addIdleConnections(bootstrap, server);
        }
    }

    private void addIdleConnections(Bootstrap bootstrap, InetSocketAddress server) throws InterruptedException {
        long before = usedHeap();
        for (int i = 0; i < Work.IDLE_CONNECTIONS; i++) {
            Client idle = new Client();
            idle.channel = bootstrap.handler(idle).connect(server).sync().channel();
            idle.start(1).join();
        }
        System.err.println(transport + ": " + (usedHeap() - before) / Work.IDLE_CONNECTIONS
                + " bytes of heap for each idle connection");
    }

    private static long usedHeap() {
        System.gc();
        return Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
    }

    @Override
    public void run(int count) throws InterruptedException {
        if (work != Work.CONNECT) {
            waited = requireNonNull(client).start(count).join();
        }
        for (int i = 0; i < count && work == Work.CONNECT; i++) {
            requireNonNull(client).start(1).join();
            requireNonNull(client.channel).close();
            connect(requireNonNull(server));
        }
    }

    /** Returns the nanoseconds of the last run of {@link Work#WAKE}, without its pauses. */
    long busyNanos() {
        return waited;
    }

    private final class Client extends ChannelInboundHandlerAdapter {
        private @Nullable Channel channel;
        private CompletableFuture<Long> done = new CompletableFuture<>();
        private int left;
        private int unwritten;
        private int unread;
        private long sentAt;
        private long nanos;

        CompletableFuture<Long> start(int count) {
            done = new CompletableFuture<>();
            left = count;
            nanos = 0;
            group.execute(this::next);
            return done;
        }

        private void next() {
            if (left-- == 0) {
                done.complete(nanos);
            } else if (work == Work.WAKE) {
                group.schedule(this::ask, PAUSE_MICROS, TimeUnit.MICROSECONDS);
            } else {
                ask();
            }
        }

        private void ask() {
            unwritten = work.burst();
            unread = work.answerSize();
            sentAt = work == Work.WAKE ? System.nanoTime() : 0;
            write();
        }

        private void write() {
            Channel to = requireNonNull(channel);
            while (unwritten > 0 && to.isWritable()) {
                unwritten--;
                to.writeAndFlush(message.retainedDuplicate(), to.voidPromise());
            }
        }

        @Override
        public void channelWritabilityChanged(ChannelHandlerContext context) {
            write();
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object bytes) {
            unread -= ((ByteBuf) bytes).readableBytes();
            ((ByteBuf) bytes).release();
            if (unread == 0) {
                nanos += work == Work.WAKE ? System.nanoTime() - sentAt : 0;
                next();
            }
        }
    }
}
