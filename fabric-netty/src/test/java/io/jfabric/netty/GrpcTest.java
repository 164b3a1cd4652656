package io.jfabric.netty;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.Status;
import io.grpc.netty.GrpcSslContexts;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.grpc.stub.StreamObserver;
import io.jfabric.standin.Jvm;
import io.jfabric.standin.Loopback;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.handler.ssl.SslContextBuilder;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** gRPC as it comes, with only the transport chosen. */
class GrpcTest {
    private static final int MIB = 1 << 20;
    private static final MethodDescriptor.Marshaller<byte[]> BYTES = new MethodDescriptor.Marshaller<>() {
        @Override
        public InputStream stream(byte[] value) {
            return new ByteArrayInputStream(value);
        }

        @Override
        public byte[] parse(InputStream stream) {
            try {
                return stream.readAllBytes();
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    };
    private static final MethodDescriptor<byte[], byte[]> ECHO = method("Echo", MethodDescriptor.MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> NEVER = method("Never", MethodDescriptor.MethodType.UNARY);
    private static final MethodDescriptor<byte[], byte[]> CHAT =
            method("Chat", MethodDescriptor.MethodType.BIDI_STREAMING);

    private final EventLoopGroup group =
            new MultiThreadIoEventLoopGroup(2, FabricIoHandler.newFactory(Map.of("FI_STREAMS_EAGER", "on")));
    private final Deque<Runnable> cleanUp = new ArrayDeque<>();

    private static MethodDescriptor<byte[], byte[]> method(String name, MethodDescriptor.MethodType type) {
        return MethodDescriptor.newBuilder(BYTES, BYTES)
                .setType(type)
                .setFullMethodName("Test/" + name)
                .build();
    }

    private static NettyServerBuilder server(EventLoopGroup group) {
        return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .bossEventLoopGroup(group)
                .workerEventLoopGroup(group)
                .channelType(FabricServerSocketChannel.class)
                .addService(ServerServiceDefinition.builder("Test")
                        .addMethod(ECHO, ServerCalls.asyncUnaryCall((request, answer) -> {
                            answer.onNext(request);
                            answer.onCompleted();
                        }))
                        .addMethod(NEVER, ServerCalls.asyncUnaryCall((_, _) -> {}))
                        .addMethod(CHAT, ServerCalls.asyncBidiStreamingCall(answers -> answers))
                        .build());
    }

    /** A server in a process of its own, which ends with its input. */
    public static void main(String[] arguments) throws IOException {
        IO.println(
                server(new MultiThreadIoEventLoopGroup(1, FabricIoHandler.newFactory(Map.of("FI_STREAMS_EAGER", "on"))))
                        .build()
                        .start()
                        .getPort());
        IO.readln();
        Runtime.getRuntime().halt(0);
    }

    private int start(NettyServerBuilder builder) throws IOException {
        Server server = builder.build().start();
        cleanUp.push(server::shutdownNow);
        return server.getPort();
    }

    private NettyChannelBuilder client(int port) {
        return NettyChannelBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), port))
                .eventLoopGroup(group)
                .channelType(FabricSocketChannel.class);
    }

    private ManagedChannel open(NettyChannelBuilder builder) {
        ManagedChannel channel = builder.build();
        cleanUp.push(channel::shutdownNow);
        return channel;
    }

    @AfterEach
    void stop() throws InterruptedException {
        cleanUp.forEach(Runnable::run);
        group.shutdownGracefully(50, 10_000, TimeUnit.MILLISECONDS).sync();
    }

    private static byte[] bytes(int seed, int size) {
        byte[] bytes = new byte[size];
        new Random(seed).nextBytes(bytes);
        return bytes;
    }

    /** Makes calls of up to 3 MiB, and returns what this process has written to sockets, for each byte of its requests. */
    private static double shareOverTcp(ManagedChannel channel) {
        long total = 0;
        long written = 0;
        for (int size = 0; size < 3 * MIB; size = size + size / 4 + 64) {
            long before = Loopback.bytesWritten();
            byte[] request = bytes(size, size);
            assertThat(Arrays.mismatch(
                            ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, request), request))
                    .isEqualTo(-1);
            if (size > 20_000 && size < 200_000) { // when the ends have met, and no call is too large for a ring
                total += size;
                written += Loopback.bytesWritten() - before;
            }
        }
        return written / (double) total;
    }

    @Test
    void aServerInAnotherProcessAnswersUntilItIsKilled() throws Exception {
        Process server = Jvm.of(GrpcTest.class, List.of("--sun-misc-unsafe-memory-access=allow"))
                .start();
        cleanUp.push(server::destroyForcibly);
        ManagedChannel channel =
                open(client(Integer.parseInt(server.inputReader().readLine())).usePlaintext());
        Future<byte[]> waiting = ClientCalls.futureUnaryCall(channel.newCall(NEVER, CallOptions.DEFAULT), new byte[1]);
        assertThat(shareOverTcp(channel)).isLessThan(0.1);
        server.destroyForcibly();
        assertThatThrownBy(waiting::get)
                .cause()
                .extracting(cause -> Status.fromThrowable(cause).getCode())
                .isEqualTo(Status.Code.UNAVAILABLE);
    }

    @Test
    void anOrdinaryClientReachesTheSameServerOverTcp() throws IOException {
        EventLoopGroup nio = new MultiThreadIoEventLoopGroup(1, NioIoHandler.newFactory());
        cleanUp.push(() -> {
            var _ = nio.shutdownGracefully();
        });
        assertThat(shareOverTcp(open(client(start(server(group)))
                        .eventLoopGroup(nio)
                        .channelType(NioSocketChannel.class)
                        .usePlaintext())))
                .isGreaterThan(1);
    }

    @Test
    void callsGoThroughTls() throws Exception {
        X509Bundle own = new CertificateBuilder()
                .subject("CN=localhost")
                .addSanDnsName("localhost")
                .setIsCertificateAuthority(true)
                .buildSelfSigned();
        int port = start(server(group)
                .sslContext(GrpcSslContexts.configure(SslContextBuilder.forServer(own.toKeyManagerFactory()))
                        .build()));
        assertThat(shareOverTcp(open(client(port)
                        .overrideAuthority("localhost")
                        .sslContext(GrpcSslContexts.forClient()
                                .trustManager(own.getCertificate())
                                .build()))))
                .isLessThan(0.1);
    }

    @Test
    void aStreamOfMessagesComesBackInOrder() throws Exception {
        ManagedChannel channel = open(client(start(server(group))).usePlaintext());
        List<Integer> hashes = new ArrayList<>();
        CompletableFuture<List<Integer>> answered = new CompletableFuture<>();
        StreamObserver<byte[]> requests =
                ClientCalls.asyncBidiStreamingCall(channel.newCall(CHAT, CallOptions.DEFAULT), new StreamObserver<>() {
                    @Override
                    public void onNext(byte[] answer) {
                        hashes.add(Arrays.hashCode(answer));
                    }

                    @Override
                    public void onError(Throwable cause) {
                        answered.completeExceptionally(cause);
                    }

                    @Override
                    public void onCompleted() {
                        answered.complete(hashes);
                    }
                });
        List<byte[]> messages =
                IntStream.range(0, 1000).mapToObj(i -> bytes(i, 31 * i)).toList();
        messages.forEach(requests::onNext);
        requests.onCompleted();
        assertThat(answered.get())
                .isEqualTo(messages.stream().map(Arrays::hashCode).toList());
    }

    @Test
    void aDeadlineEndsACallAndNotTheConnection() throws IOException {
        ManagedChannel channel = open(client(start(server(group))).usePlaintext());
        assertThatThrownBy(() -> ClientCalls.blockingUnaryCall(
                        channel, NEVER, CallOptions.DEFAULT.withDeadlineAfter(500, TimeUnit.MILLISECONDS), new byte[1]))
                .hasMessageStartingWith("DEADLINE_EXCEEDED");
        assertThat(ClientCalls.blockingUnaryCall(channel, ECHO, CallOptions.DEFAULT, new byte[] {7}))
                .containsExactly(7);
    }
}
