package io.jfabric.netty;

import static org.assertj.core.api.Assertions.assertThat;

import io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.NettyServerBuilder;
import io.jfabric.standin.Loopback;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.arrow.flight.AsyncPutListener;
import org.apache.arrow.flight.FlightClient;
import org.apache.arrow.flight.FlightDescriptor;
import org.apache.arrow.flight.FlightGrpcUtils;
import org.apache.arrow.flight.FlightServer;
import org.apache.arrow.flight.FlightStream;
import org.apache.arrow.flight.Location;
import org.apache.arrow.flight.NoOpFlightProducer;
import org.apache.arrow.flight.PutResult;
import org.apache.arrow.flight.Ticket;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.BigIntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Arrow Flight as it comes, on the transport that docs/sockets.md shows how to choose. */
@Tag("slow")
@SuppressWarnings("try") // Flight's close methods may be interrupted
class FlightTest {
    private static final int BATCHES = 40;
    private static final int ROWS = 100_000;
    private static final long SUM = (long) BATCHES * ROWS * ((long) BATCHES * ROWS - 1) / 2;

    private static void fill(BigIntVector column, VectorSchemaRoot root, int batch) {
        column.allocateNew(ROWS);
        IntStream.range(0, ROWS).forEach(row -> column.set(row, (long) batch * ROWS + row));
        root.setRowCount(ROWS);
    }

    private static long sum(FlightStream stream) {
        long sum = 0;
        while (stream.next()) {
            BigIntVector column = (BigIntVector) stream.getRoot().getVector(0);
            sum += IntStream.range(0, stream.getRoot().getRowCount())
                    .mapToLong(column::get)
                    .sum();
        }
        return sum;
    }

    private static final class Numbers extends NoOpFlightProducer {
        final CompletableFuture<Long> put = new CompletableFuture<>();
        private final BufferAllocator allocator;

        Numbers(BufferAllocator allocator) {
            this.allocator = allocator;
        }

        @Override
        public void getStream(CallContext context, Ticket ticket, ServerStreamListener listener) {
            try (BigIntVector column = new BigIntVector("n", allocator);
                    VectorSchemaRoot root = VectorSchemaRoot.of(column)) {
                listener.start(root);
                IntStream.range(0, BATCHES).forEach(batch -> {
                    fill(column, root, batch);
                    listener.putNext();
                });
                listener.completed();
            }
        }

        @Override
        public Runnable acceptPut(CallContext context, FlightStream stream, StreamListener<PutResult> answers) {
            return () -> {
                put.complete(sum(stream));
                answers.onCompleted();
            };
        }
    }

    @Test
    void recordBatchesGoBothWaysThroughSharedMemory() throws Exception {
        EventLoopGroup group =
                new MultiThreadIoEventLoopGroup(2, FabricIoHandler.newFactory(Map.of("FI_STREAMS_EAGER", "on")));
        long before = Loopback.bytesWritten();
        try (BufferAllocator allocator = new RootAllocator()) {
            Numbers producer = new Numbers(allocator);
            Consumer<NettyServerBuilder> transport = grpc -> grpc.bossEventLoopGroup(group)
                    .workerEventLoopGroup(group)
                    .channelType(FabricServerSocketChannel.class);
            try (FlightServer server = FlightServer.builder(
                                    allocator, Location.forGrpcInsecure("127.0.0.1", 0), producer)
                            .transportHint("grpc.builderConsumer", transport)
                            .build()
                            .start();
                    FlightClient client = FlightGrpcUtils.createFlightClient(
                            allocator,
                            NettyChannelBuilder.forAddress("127.0.0.1", server.getPort())
                                    .eventLoopGroup(group)
                                    .channelType(FabricSocketChannel.class)
                                    .usePlaintext()
                                    .build());
                    FlightStream got = client.getStream(new Ticket(new byte[0]));
                    BigIntVector column = new BigIntVector("n", allocator);
                    VectorSchemaRoot root = VectorSchemaRoot.of(column)) {
                assertThat(sum(got)).isEqualTo(SUM);
                FlightClient.ClientStreamListener put =
                        client.startPut(FlightDescriptor.path("numbers"), root, new AsyncPutListener());
                IntStream.range(0, BATCHES).forEach(batch -> {
                    fill(column, root, batch);
                    put.putNext();
                });
                put.completed();
                put.getResult();
                assertThat(producer.put.get()).isEqualTo(SUM);
            }
        } finally {
            group.shutdownGracefully(50, 10_000, TimeUnit.MILLISECONDS).sync();
        }
        // A reader that is slow gets a part on TCP, but without the rings it would be all.
        assertThat(Loopback.bytesWritten() - before).isLessThan(2L * BATCHES * ROWS * Long.BYTES - (1 << 20));
    }
}
