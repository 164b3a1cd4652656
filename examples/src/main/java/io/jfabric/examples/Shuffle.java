package io.jfabric.examples;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.jfabric.DeviceId;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteAccess;
import io.jfabric.RemoteRegion;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * The shuffle of a map-reduce job. Each rank writes a file with a block for every rank, maps it and shares it. The
 * others read their blocks from it by RMA, into a GPU if there is one.
 *
 * <p>A file starts with the offsets of its blocks, and of its end.
 */
public final class Shuffle {
    /** Room for the text of a {@link RemoteRegion}. */
    private static final int TEXT_BYTES = 512;

    private Shuffle() {}

    public static void main(String[] arguments) throws IOException, InterruptedException {
        Optional<DeviceId> gpu = Hmem.interfaces().stream()
                .filter(status -> status.deviceCount() > 0)
                .map(status -> new DeviceId(status.name(), 0))
                .findFirst();
        Path path = Files.createTempFile("shuffle", null);
        // The job closes first, so that no peer still reads when the file is unmapped.
        try (Arena arena = Arena.ofShared();
                FileChannel file = FileChannel.open(
                        path, StandardOpenOption.READ, StandardOpenOption.WRITE, StandardOpenOption.DELETE_ON_CLOSE);
                Job job = Job.join()) {
            writeBlocks(file, job);
            Memory mapped = Memory.wrap(file.map(FileChannel.MapMode.READ_ONLY, 0, file.size(), arena));
            List<RemoteRegion> files =
                    exchange(job, job.endpoint().share(job.domain().register(mapped), RemoteAccess.READ));

            long fetched = 0;
            for (int step = 0; step < job.size(); step++) {
                int owner = (job.rank() + step) % job.size();
                byte[] block = fetch(job, job.peer(owner), files.get(owner), gpu);
                if (!Arrays.equals(block, block(owner, job.rank()))) {
                    throw new IllegalStateException(job + " has read a wrong block from rank " + owner);
                }
                fetched += block.length;
            }

            long total = job.world().allreduce(fetched, Reduction.SUM); // also, nobody is still reading
            if (job.rank() == 0) {
                IO.println("shuffle: " + job.size() + " ranks have read " + total + " bytes into "
                        + gpu.map(DeviceId::toString).orElse("host") + " memory");
            }
        }
    }

    private static byte[] block(int from, int to) {
        SplittableRandom random = new SplittableRandom((long) from << Integer.SIZE | to);
        byte[] block = new byte[1 + random.nextInt(1 << 20)];
        random.nextBytes(block);
        return block;
    }

    private static void writeBlocks(FileChannel file, Job job) throws IOException {
        ByteBuffer offsets = ByteBuffer.allocate((job.size() + 1) * Long.BYTES).order(ByteOrder.nativeOrder());
        OutputStream out = java.nio.channels.Channels.newOutputStream(file.position(offsets.capacity()));
        for (int to = 0; to < job.size(); to++) {
            offsets.putLong(file.position());
            out.write(block(job.rank(), to));
        }
        offsets.putLong(file.position());
        file.position(0);
        out.write(offsets.array());
    }

    private static List<RemoteRegion> exchange(Job job, RemoteRegion own) {
        byte[] all = new byte[job.size() * TEXT_BYTES];
        job.world().allgather(Values.of(Arrays.copyOf(own.toText().getBytes(US_ASCII), TEXT_BYTES)), Values.of(all));
        return IntStream.range(0, job.size())
                .mapToObj(rank -> RemoteRegion.parse(new String(all, rank * TEXT_BYTES, TEXT_BYTES, US_ASCII).trim()))
                .toList();
    }

    private static byte[] fetch(Job job, Peer owner, RemoteRegion file, Optional<DeviceId> gpu)
            throws InterruptedException {
        long[] bounds = new long[2];
        job.async().read(owner, file, (long) job.rank() * Long.BYTES, Memory.wrap(bounds), 0, 2 * Long.BYTES);
        byte[] block = new byte[Math.toIntExact(bounds[1] - bounds[0])];
        if (gpu.isEmpty()) {
            job.async().read(owner, file, bounds[0], Memory.wrap(block), 0, block.length);
            return block;
        }
        try (DeviceBuffer buffer = Hmem.allocate(gpu.get(), block.length)) {
            job.async().read(owner, file, bounds[0], buffer.memory(), 0, block.length);
            Hmem.copy(buffer.memory(), 0, Memory.wrap(block), 0, block.length); // a real job would run a kernel on it
        }
        return block;
    }
}
