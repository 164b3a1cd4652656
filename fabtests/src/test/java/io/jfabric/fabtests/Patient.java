package io.jfabric.fabtests;

import io.jfabric.AddressVector;
import io.jfabric.Capability;
import io.jfabric.CompletionQueue;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.Fabric;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Threading;
import io.jfabric.runtime.Communicator;
import io.jfabric.runtime.Job;
import io.jfabric.runtime.Reduction;
import io.jfabric.runtime.Values;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;

/** Programs that are slow or stuck. Each ends by itself within a few minutes. */
final class Patient {
    static final int ROUNDS = 20;
    static final int SLOW_RANK = 2;
    static final int EXTRA_BYTES = 3_000_000;
    static final String PAYLOAD = "for your eyes only";

    private Patient() {}

    /** Returns a command of fabtests, with one of the programs behind it. */
    static ProcessBuilder under(List<String> command, String... program) {
        ProcessBuilder job = Run.command("");
        job.command().addAll(command);
        job.command().addAll(Run.java(Patient.class.getName()).command());
        job.command().addAll(List.of(program));
        return job;
    }

    public static void main(String[] arguments) throws Exception {
        if (arguments[0].equals("spin")) {
            spinOnOwnEndpoint(arguments[1]);
            return;
        }
        try (Job job = Job.join()) {
            switch (arguments[0]) {
                case "slow" -> haveOneSlowRank(job.world());
                case "late" -> sendLate(job.world());
                case "tag" -> mistakeTheTag(job.world(), Path.of(arguments[1]));
                default -> job.world().barrier();
            }
        }
    }

    private static void haveOneSlowRank(Communicator world) throws InterruptedException {
        for (int round = 0; round < ROUNDS; round++) {
            Thread.sleep(world.rank() == SLOW_RANK ? 250 : 0);
            world.allreduce(Values.of(new double[100]), Reduction.SUM);
        }
        if (world.rank() == 3) {
            world.send(new byte[EXTRA_BYTES], 0, 1);
        } else if (world.rank() == 0) {
            world.receive(new byte[EXTRA_BYTES], 3, 1);
        }
        world.barrier();
    }

    /** It is no deadlock as long as a file exists, since a thread that watches the file might still send. */
    private static void mistakeTheTag(Communicator world, Path hope) {
        long end = System.nanoTime() + Duration.ofMinutes(3).toNanos();
        Thread.ofPlatform().daemon().start(() -> {
            while (Files.exists(hope) && System.nanoTime() - end < 0) {
                LockSupport.parkNanos(50_000_000);
            }
        });
        if (world.rank() == 0) {
            world.send(PAYLOAD.getBytes(StandardCharsets.UTF_8), 1, 7);
        } else {
            world.receive(new byte[64], 0, 6);
        }
        world.barrier();
    }

    /** Nothing is wrong but that rank 1 waits for a message, beside one of a later collective. */
    private static void sendLate(Communicator world) throws InterruptedException {
        if (world.rank() == 1) {
            world.receive(new byte[64], 0, 6);
        }
        world.broadcast(Values.of(new int[1]), 0);
        if (world.rank() == 0) {
            Thread.sleep(Duration.ofMinutes(3));
            world.send(new byte[64], 1, 6);
        }
    }

    /** Prints its whole address, and then polls an endpoint that has no lock. */
    private static void spinOnOwnEndpoint(String provider) {
        try (Domain domain = Domain.open(Fabric.require(
                Hints.rdm().provider(provider).need(Capability.TAGGED).threading(Threading.DOMAIN)))) {
            AddressVector peers = domain.openAddressVector();
            CompletionQueue completions = domain.openCompletionQueue(8);
            Endpoint endpoint = domain.endpoint().bind(peers).bind(completions).enable();
            Memory text = Memory.wrap(PAYLOAD.getBytes(StandardCharsets.UTF_8));
            if (!endpoint.tryReceiveTagged(0xbeef, Memory.wrap(new byte[64]), 0, 64, 1)
                    || !endpoint.trySendTagged(peers.insert(endpoint.address()), 3, text, 0, text.byteSize(), 2)) {
                throw new AssertionError("refused");
            }
            while (endpoint.statistics().unexpectedMessages() == 0
                    || endpoint.statistics().pendingOperations() > 1) {
                completions.poll(_ -> {}, 1);
            }
            IO.println(endpoint.address().toText());
            for (long start = System.nanoTime();
                    System.nanoTime() - start < Duration.ofMinutes(3).toNanos(); ) {
                completions.poll(_ -> {}, 1);
                LockSupport.parkNanos(100_000);
            }
        }
    }
}
