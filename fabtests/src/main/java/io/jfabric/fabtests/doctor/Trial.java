package io.jfabric.fabtests.doctor;

import io.jfabric.DeviceId;
import io.jfabric.EndpointOption;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Memory;
import io.jfabric.Transfer;
import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Payload;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.fabtests.doctor.Finding.Status;
import io.jfabric.hmem.DeviceBuffer;
import io.jfabric.hmem.Hmem;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Sends a short and a long message between two new endpoints of this process, and checks their bytes. */
final class Trial {
    private static final List<Integer> SIZES = List.of(8, 1 << 20);
    private static final Duration PATIENCE = Duration.ofSeconds(20);
    private static final String CHECK = "transfer";
    private static final String REMEDY = "mend the findings above, and see docs/troubleshooting.md";

    private Trial() {}

    /** Tries a path, from the memory of a device if one is given. */
    static Finding of(String path, Hints hints, @Nullable DeviceId device) {
        try (DeviceBuffer onDevice = device == null ? null : Hmem.allocate(device, SIZES.getLast());
                Testbed testbed = new Testbed(PATIENCE)) {
            Node sender = testbed.open(
                    hints,
                    (_, builder) ->
                            hints.isOnCard() ? builder.option(EndpointOption.SHARED_MEMORY_PERMITTED, false) : builder);
            Node receiver = testbed.open(hints);
            for (int size : SIZES) {
                Memory source = onDevice == null ? sender.allocate(size) : onDevice.memory();
                Hmem.copy(Memory.wrap(Payload.bytes(size, size)), 0, source, 0, size);
                Message message = Message.plain(size, size);
                receiver.receive(message);
                message.send(sender, new Transfer().peer(sender.peer(receiver)).add(source, 0, size));
                receiver.received(message);
                sender.next().success();
            }
            return Finding.ok(CHECK, path + " has carried 8 bytes and 1 MiB");
        } catch (FabricException e) {
            return Finding.of(CHECK, Status.FAILED, path + ": ", e, REMEDY);
        } catch (AssertionError | IllegalStateException e) {
            return new Finding(CHECK, Status.FAILED, path + ": " + e.getMessage(), REMEDY);
        }
    }
}
