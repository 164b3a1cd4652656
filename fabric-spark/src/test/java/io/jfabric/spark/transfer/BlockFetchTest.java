package io.jfabric.spark.transfer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.jfabric.FabricException;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.runtime.Result;
import io.jfabric.spark.OpenFiles;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.UnpooledByteBufAllocator;
import java.io.File;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.lifecycle.AfterProperty;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BlockFetchTest {
    private final Path directory;
    private final UnpooledByteBufAllocator buffers = new UnpooledByteBufAllocator(true);
    private final MapOutputs outputs = new MapOutputs(this::locate, 4);
    private final BlockEndpoint serving = open(Duration.ofMinutes(1));
    private final BlockEndpoint fetching = open(Duration.ofMinutes(1));
    private final Contact server = BlockServer.start(serving, outputs, 2);
    private int lastShuffle = 100;

    BlockFetchTest() throws IOException {
        directory = Files.createTempDirectory(Path.of("target"), "outputs").toAbsolutePath();
    }

    private BlockEndpoint open(Duration timeout) {
        return new BlockEndpoint(FabricPath.SHM, 0, timeout, buffers);
    }

    private MapOutputs.Location locate(int shuffle, long map) {
        return new MapOutputs.Location(
                directory.resolve(shuffle + "_" + map + ".index"), directory.resolve(shuffle + "_" + map + ".data"));
    }

    private void writeIndex(int shuffle, long map, long... sizes) throws IOException {
        ByteBuffer index = ByteBuffer.allocate((sizes.length + 1) * Long.BYTES).putLong(0);
        long end = 0;
        for (long size : sizes) {
            end += size;
            index.putLong(end);
        }
        Files.write(locate(shuffle, map).index(), index.array());
    }

    private byte[] write(int shuffle, long map, long... sizes) throws IOException {
        writeIndex(shuffle, map, sizes);
        byte[] data = new byte[(int) LongStream.of(sizes).sum()];
        new Random(shuffle * 31L + map).nextBytes(data);
        Files.write(locate(shuffle, map).data(), data);
        return data;
    }

    private static byte[] read(BlockFetch fetch, int block) throws IOException {
        ByteBuffer all = ByteBuffer.allocate((int) fetch.size(block));
        while (all.hasRemaining()) {
            ByteBuf part = fetch.read(all.remaining());
            all.put(part.nioBuffer());
            part.release();
        }
        return all.array();
    }

    private long openFiles() {
        return OpenFiles.count(directory.toString());
    }

    private static long residentFileBytes() throws IOException {
        return Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.matches("Rss(File|Shmem):.*"))
                .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", "")) << 10)
                .sum();
    }

    private static void eventually(String what, BooleanSupplier condition) {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(30);
        while (!condition.getAsBoolean()) {
            assertThat(deadline - System.nanoTime())
                    .as("the time left for " + what)
                    .isPositive();
            LockSupport.parkNanos(1_000_000);
        }
    }

    @AfterEach
    @AfterProperty
    void nothingIsLeft() throws IOException {
        fetching.close();
        serving.close();
        eventually("the buffers' release", () -> buffers.metric().usedDirectMemory() == 0);
        outputs.close();
        eventually("the files to close", () -> openFiles() == 0);
        for (File file : directory.toFile().listFiles()) {
            Files.delete(file.toPath());
        }
    }

    @Property(tries = 30, seed = "20")
    void anyMixOfSizesAndRangesArrivesWhole(@ForAll long seed, @ForAll @IntRange(min = 1, max = 8) int maps)
            throws IOException {
        Random random = new Random(seed);
        long[] edges = {0, 1, 100, 16 << 10, (512 << 10) - 1, 512 << 10, BlockRequest.MAX_LENGTH, (4 << 20) + 1};
        int shuffle = ++lastShuffle;
        List<Block> blocks = new ArrayList<>();
        List<byte[]> expected = new ArrayList<>();
        for (int map = 0; map < maps; map++) {
            long[] sizes =
                    random.ints(8, 0, edges.length).mapToLong(i -> edges[i]).toArray();
            byte[] data = write(shuffle, map, sizes);
            for (int start = random.nextInt(2), end;
                    (end = start + 1 + random.nextInt(2)) <= sizes.length;
                    start = end) {
                blocks.add(new Block(shuffle, map, start, end));
                expected.add(Arrays.copyOfRange(
                        data, (int) LongStream.of(sizes).limit(start).sum(), (int)
                                LongStream.of(sizes).limit(end).sum()));
            }
        }
        try (BlockFetch fetch = new BlockFetch(fetching, server, blocks)) {
            for (int i = 0; i < blocks.size(); i++) {
                assertThat(Arrays.mismatch(read(fetch, i), expected.get(i))).isEqualTo(-1);
            }
        }
    }

    @Test
    void smallBlocksGoInBatches() throws IOException {
        byte[] data = write(0, 0, LongStream.range(0, 2000).map(_ -> 10).toArray());
        List<Block> blocks = IntStream.range(0, 2000)
                .mapToObj(i -> new Block(0, 0, i, i + 1))
                .toList();
        try (BlockFetch fetch = new BlockFetch(fetching, server, blocks)) {
            for (int i = 0; i < 2000; i++) {
                assertThat(read(fetch, i)).isEqualTo(Arrays.copyOfRange(data, i * 10, i * 10 + 10));
            }
        }
        assertThat(fetching.async.endpoint().statistics().operations("shm.eager"))
                .isEqualTo(2L * Math.ceilDiv(2000, BlockRequest.MAX_BLOCKS));
    }

    @Test
    @Tag("slow")
    void aBlockOverTwoGibibytesTakesLittleMemory() throws IOException {
        long size = (2L << 30) + 5;
        long resident = residentFileBytes();
        writeIndex(0, 0, 3, size);
        try (RandomAccessFile sparse = new RandomAccessFile(locate(0, 0).data().toFile(), "rw")) {
            sparse.seek(3 + size - 1);
            sparse.write(42);
        }
        try (BlockFetch fetch = new BlockFetch(fetching, server, List.of(new Block(0, 0, 1, 2)))) {
            assertThat(fetch.size(0)).isEqualTo(size);
            for (long left = size; left > 0; ) {
                ByteBuf part = fetch.read(left);
                left -= part.readableBytes();
                assertThat(part.getByte(part.writerIndex() - 1)).isEqualTo((byte) (left == 0 ? 42 : 0));
                assertThat(buffers.metric().usedDirectMemory()).isLessThanOrEqualTo(20 << 20);
                part.release();
            }
        }
        assertThat(residentFileBytes() - resident).isLessThan(64 << 20);
    }

    @Test
    void aFetchThatIsGivenUpAndARemovedShuffleReleaseEverything() throws IOException {
        write(0, 0, 40 << 20);
        write(1, 0, 1);
        try (BlockFetch fetch =
                new BlockFetch(fetching, server, List.of(new Block(0, 0, 0, 1), new Block(1, 0, 0, 1)))) {
            fetch.read(1).release();
            assertThat(openFiles()).isEqualTo(4);
            Files.delete(locate(0, 0).index());
            outputs.remove(0);
        }
        eventually("the files of one shuffle to close", () -> openFiles() == 2);
    }

    @Test
    void onlySoManyOutputsStayOpen() throws IOException {
        for (int map = 0; map < 10; map++) {
            write(0, map, 1);
            new BlockFetch(fetching, server, List.of(new Block(0, map, 0, 1))).close();
        }
        assertThat(openFiles()).isEqualTo(2 * 4);
    }

    @Test
    void whatTheFilesDoNotHaveIsRefused() throws IOException {
        write(0, 0, 8192, 8192);
        write(0, 1, 5);
        writeIndex(0, 1, -6);
        for (Block block : List.of(
                new Block(9, 0, 0, 1),
                new Block(0, 0, 1, 3),
                new Block(0, 0, 2, 1),
                new Block(0, 0, -1, 1),
                new Block(0, 1, 0, 1))) {
            assertThatThrownBy(() -> new BlockFetch(fetching, server, List.of(block)))
                    .isInstanceOf(BlockFetch.RefusedException.class);
        }
    }

    @Test
    void aFileThatIsCutShortWhileOpenFailsOnlyItsFetch() throws IOException {
        for (int size : new int[] {8192, 1 << 20}) {
            write(size, 0, size, size);
            try (BlockFetch fetch =
                    new BlockFetch(fetching, server, List.of(new Block(size, 0, 0, 1), new Block(size, 0, 1, 2)))) {
                Files.write(locate(size, 0).data(), new byte[0]);
                assertThatThrownBy(() -> fetch.read(1)).isInstanceOf(BlockFetch.RefusedException.class);
            }
        }
        byte[] data = write(0, 0, 10);
        try (BlockFetch fetch = new BlockFetch(fetching, server, List.of(new Block(0, 0, 0, 1)))) {
            assertThat(read(fetch, 0)).isEqualTo(data);
        }
    }

    @Test
    void anotherApplicationGetsNoAnswerAndItsWaitEnds() throws IOException {
        write(0, 0, 10);
        List<Block> blocks = List.of(new Block(0, 0, 0, 1));
        try (BlockEndpoint stranger = open(Duration.ofMillis(300))) {
            assertThatThrownBy(() -> new BlockFetch(stranger, new Contact(server.address(), UUID.randomUUID()), blocks))
                    .isInstanceOf(FabricException.class)
                    .hasMessageContaining("has not answered");
        }
        assertThat(openFiles()).isZero();
        try (BlockFetch fetch = new BlockFetch(fetching, Contact.parse(server.toText()), blocks)) {
            assertThat(fetch.size(0)).isEqualTo(10);
        }
    }

    @Test
    void aServerThatHasGoneFailsTheFetch() throws IOException {
        write(0, 0, 40 << 20);
        List<Block> blocks = List.of(new Block(0, 0, 0, 1));
        try (BlockFetch fetch = new BlockFetch(fetching, server, blocks)) {
            fetch.read(1).release();
            serving.close();
            assertThatThrownBy(() -> read(fetch, 0)).isInstanceOf(FabricException.class);
        }
        assertThatThrownBy(() -> new BlockFetch(fetching, server, blocks)).isInstanceOf(FabricException.class);
    }

    /** A client that asks and posts no receive is as good as paused. */
    @ParameterizedTest
    @ValueSource(ints = {1, 2 * ReplyScheduler.MAX_REPLIES / ReplyScheduler.MAX_OF_ONE_CLIENT})
    void pausedClientsHoldUpNoOtherAndTakeBoundedMemory(int count) throws Exception {
        byte[] data = write(0, 0, 5 << 20);
        List<Block> blocks = List.of(new Block(0, 0, 0, 1));
        List<BlockEndpoint> paused =
                Stream.generate(() -> open(Duration.ofMinutes(1))).limit(count).toList();
        try {
            for (BlockEndpoint client : paused) {
                Peer peer = client.peer(server.address());
                for (int tag = 0; tag < 80; tag++) {
                    byte[] request = new BlockRequest(
                                    server.secret(), client.address(), tag, blocks, 0, BlockRequest.MAX_LENGTH)
                            .toBytes();
                    client.async.send(peer, Memory.wrap(request), 0, request.length);
                }
            }
            try (BlockFetch fetch = new BlockFetch(fetching, server, blocks)) {
                assertThat(Arrays.mismatch(read(fetch, 0), data)).isEqualTo(-1);
            }
            assertThat(buffers.metric().usedDirectMemory())
                    .isLessThanOrEqualTo((ReplyScheduler.MAX_REPLIES + 5L) * BlockRequest.MAX_LENGTH);
            // Once it goes on, each of its requests has an answer or a refusal.
            Memory inbox = Memory.wrap(new byte[BlockRequest.MAX_LENGTH]);
            for (int tag = 0; tag < 80; tag++) {
                long length = paused.getFirst()
                        .async
                        .receiveTaggedAsync(null, tag, inbox, 0, inbox.byteSize())
                        .thenApply(Result::byteCount)
                        .exceptionally(_ -> 0L)
                        .join();
                assertThat(length).isIn(count == 1 ? Set.of(inbox.byteSize()) : Set.of(inbox.byteSize(), 0L));
            }
        } finally {
            paused.forEach(BlockEndpoint::close);
        }
    }

    @Test
    @Tag("slow")
    void idleBuffersGoBackToTheAllocator() throws IOException {
        byte[] data = write(0, 0, 5 << 20);
        ByteBuf kept;
        try (BlockFetch fetch = new BlockFetch(fetching, server, List.of(new Block(0, 0, 0, 1)))) {
            kept = fetch.read(8);
        }
        eventually("all buffers but one", () -> buffers.metric().usedDirectMemory() == BlockRequest.MAX_LENGTH);
        assertThat(kept.readLong()).isEqualTo(ByteBuffer.wrap(data).getLong());
        kept.release();
    }
}
