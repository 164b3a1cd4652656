package io.jfabric.fabtests.doctor;

import io.jfabric.AddressVector;
import io.jfabric.CompletionQueue;
import io.jfabric.DeviceId;
import io.jfabric.Domain;
import io.jfabric.Endpoint;
import io.jfabric.EndpointBuilder;
import io.jfabric.EndpointOption;
import io.jfabric.Fabric;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.fabtests.control.TestFailure;
import io.jfabric.fabtests.doctor.Finding.Status;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;
import org.jspecify.annotations.Nullable;

/** Sends a short and a long message between two new endpoints of this process, and checks their bytes. */
final class Trial {
    private static final List<Integer> SIZES = List.of(8, 1 << 20);
    private static final Duration PATIENCE = Duration.ofSeconds(20);

    private final CompletionQueue completions;
    private final Endpoint sender;
    private final Endpoint receiver;
    private final Peer peer;

    private Trial(Domain domain) {
        AddressVector peers = domain.openAddressVector();
        completions = domain.openCompletionQueue(16);
        EndpointBuilder builder = domain.endpoint().bind(peers).bind(completions);
        sender = (domain.info().nic().isEmpty()
                        ? builder
                        : builder.option(EndpointOption.SHARED_MEMORY_PERMITTED, false))
                .enable();
        receiver = domain.endpoint().bind(peers).bind(completions).enable();
        peer = peers.insert(receiver.address());
    }

    /** Tries a path, from the memory of a device if one is given. */
    static Finding of(String path, Hints hints, @Nullable DeviceId device) {
        String check = "transfer";
        String remedy = "mend the findings above, and see docs/troubleshooting.md";
        int longest = SIZES.getLast();
        try (Arena arena = Arena.ofShared();
                DeviceBuffer onDevice = device == null ? null : Hmem.allocate(device, longest);
                Domain domain = Domain.open(Fabric.require(hints))) {
            Trial trial = new Trial(domain);
            Memory source = onDevice == null ? Memory.wrap(arena.allocate(longest)) : onDevice.memory();
            Memory target = Memory.wrap(arena.allocate(longest));
            for (int size : SIZES) {
                trial.send(source, target, size);
            }
            return Finding.ok(check, path + " has carried 8 bytes and 1 MiB");
        } catch (FabricException e) {
            return Finding.of(check, Status.FAILED, path + ": ", e, remedy);
        } catch (TestFailure | IllegalStateException e) {
            return new Finding(check, Status.FAILED, path + ": " + e.getMessage(), remedy);
        }
    }

    private void send(Memory source, Memory target, int size) {
        byte[] bytes = new byte[size];
        new SplittableRandom(size).nextBytes(bytes);
        Hmem.copy(Memory.wrap(bytes), 0, source, 0, size);
        boolean posted = false;
        boolean sent = false;
        long start = System.nanoTime();
        for (int ended = 0; ended < 2; ended += completions.poll(_ -> {}, 2)) {
            posted = posted || receiver.tryReceive(target, 0, size, 0);
            sent = sent || sender.trySend(peer, source, 0, size, 0);
            if (System.nanoTime() - start > PATIENCE.toNanos()) {
                throw new TestFailure(
                        "a message of " + size + " bytes has not arrived in " + PATIENCE.toSeconds() + " s");
            }
        }
        if (target.segment().asSlice(0, size).mismatch(MemorySegment.ofArray(bytes)) >= 0) {
            throw new TestFailure("a message of " + size + " bytes has arrived with wrong bytes");
        }
    }
}
