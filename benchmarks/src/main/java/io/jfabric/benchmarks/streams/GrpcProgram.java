package io.jfabric.benchmarks.streams;

import static java.util.Objects.requireNonNull;

import io.grpc.CallOptions;
import io.grpc.ManagedChannel;
import io.grpc.MethodDescriptor;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.ServerCalls;
import io.netty.channel.EventLoopGroup;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import org.jspecify.annotations.Nullable;

/** Blocking unary calls that echo their bytes, with gRPC's default executors. */
final class GrpcProgram implements Program {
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
    private static final MethodDescriptor<byte[], byte[]> ECHO = MethodDescriptor.newBuilder(BYTES, BYTES)
            .setType(MethodDescriptor.MethodType.UNARY)
            .setFullMethodName("Timed/Echo")
            .build();

    private final Contestant transport;
    private final EventLoopGroup group;
    private final byte[] request;
    private @Nullable ManagedChannel channel;

    GrpcProgram(Contestant transport, Work work) {
        this.transport = transport;
        group = transport.newGroup();
        request = new byte[work.size];
    }

    @Override
    public int serve() throws IOException {
        return NettyServerBuilder.forAddress(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))
                .bossEventLoopGroup(group)
                .workerEventLoopGroup(group)
                .channelType(transport.serverType())
                .addService(ServerServiceDefinition.builder("Timed")
                        .addMethod(ECHO, ServerCalls.asyncUnaryCall((bytes, answer) -> {
                            answer.onNext(bytes);
                            answer.onCompleted();
                        }))
                        .build())
                .build()
                .start()
                .getPort();
    }

    @Override
    public void connect(InetSocketAddress server) {
        channel = NettyChannelBuilder.forAddress(server)
                .eventLoopGroup(group)
                .channelType(transport.clientType())
                .usePlaintext()
                .build();
    }

    @Override
    public void run(int count) {
        for (int i = 0; i < count; i++) {
            if (ClientCalls.blockingUnaryCall(requireNonNull(channel), ECHO, CallOptions.DEFAULT, request).length
                    != request.length) {
                throw new IllegalStateException("the echo has another length");
            }
        }
    }
}
