package io.jfabric.net;

import static org.junit.jupiter.api.Assertions.assertEquals;

import io.jfabric.Address;
import io.jfabric.Domain;
import io.jfabric.Threading;
import io.jfabric.core.Options;
import io.jfabric.net.builtin.BuiltinSetup;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.packet.PacketType;
import io.jfabric.standin.FuzzInput;
import io.jfabric.standin.Victim;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;

/** Plays a peer on a card that sends any packets. */
public final class PacketFuzzer {
    private PacketFuzzer() {}

    /** Returns a packet that is likely to get past the first checks. */
    public static byte[] packet(FuzzInput input) {
        PacketType type = List.of(PacketType.values()).get(input.next() % PacketType.values().length);
        int flags = input.next() | input.next() << 8;
        byte[] fields = input.fields();
        return ByteBuffer.allocate(4 + fields.length + Math.floorMod(input.word(), 8192))
                .order(ByteOrder.LITTLE_ENDIAN)
                .put((byte) type.number)
                .put((byte) 4)
                .putShort((short) flags)
                .put(fields)
                .array();
    }

    public static void fuzzerTestOneInput(byte[] bytes) {
        FuzzInput input = new FuzzInput(bytes);
        FaultyNetwork network = new FaultyNetwork(0);
        network.rdma = input.next() % 2 == 0;
        try (Domain domain = Domain.open(new FaultyProvider()
                        .getInfo(network.hints().threading(Threading.DOMAIN))
                        .getFirst());
                Victim victim = new Victim(domain)) {
            Address liar = network.open(
                            new BuiltinSetup(Optional.empty(), Map.of(), null, Options.COMMON, null, () -> {}))
                    .address();
            input.know(LongStream.concat(
                            LongStream.of(victim.secrets()),
                            LongStream.of(Identity.fromBytes(liar.identity()).connectionId()))
                    .toArray());
            victim.post(input, liar);
            while (input.hasMore()) {
                if (input.next() % 4 == 0) {
                    victim.post(input, liar);
                } else {
                    network.forge(liar, victim.endpoint.address(), packet(input));
                }
                victim.poll();
            }
        } finally {
            FaultyNetwork.ALL.remove(network.name);
        }
        assertEquals(0, network.liveRegistrations);
    }
}
