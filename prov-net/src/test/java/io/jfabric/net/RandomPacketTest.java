package io.jfabric.net;

import static org.assertj.core.api.Assertions.assertThat;

import io.jfabric.conformance.harness.Message;
import io.jfabric.conformance.harness.Node;
import io.jfabric.conformance.harness.Testbed;
import io.jfabric.net.packet.PacketType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class RandomPacketTest {
    private static final long[] WORDS = {0, 0, 0, 1, 1, 2, 8, 100, 9000, 1 << 24, 1 << 24 | 1, Integer.MAX_VALUE, -1};

    @Property(seed = "1", tries = 150)
    void noPacketThrowsOutOfProgressOrHarmsAnotherPeer(@ForAll long seed) {
        Random random = new Random(seed);
        FaultyNetwork network = new FaultyNetwork(seed);
        try (LogLines _ = new LogLines();
                Testbed testbed = new Testbed()) {
            Node victim = testbed.open(network.hints());
            Node liar = testbed.open(network.hints());
            liar.transfer(victim, Message.tagged(-1, 8));
            liar.setPaused(true);
            victim.send(liar, Message.plain(1, 200_000), Message.plain(2, 2 * Net.MIB));
            int nextId = 1;
            for (int i = 0; i < 200; i++) {
                PacketType type = List.of(PacketType.values()).get(random.nextInt(PacketType.values().length));
                ByteBuffer packet =
                        ByteBuffer.allocate(4 * (1 + random.nextInt(40))).order(ByteOrder.LITTLE_ENDIAN);
                packet.put((byte) type.number).put((byte) 4).putShort((short) (random.nextInt() & 0x6002));
                while (packet.hasRemaining()) {
                    packet.putInt(
                            packet.position() == 4 && type.isOrdered()
                                    ? nextId++ - random.nextInt(8) / 7
                                    : random.nextBoolean() ? 0 : (int) WORDS[random.nextInt(WORDS.length)]);
                }
                if (random.nextInt(4) == 0) {
                    victim.receive(Message.plain(3, random.nextInt(200)));
                }
                network.forge(liar.address(), victim.address(), packet.array());
                testbed.drive();
            }
            testbed.open(network.hints()).transfer(victim, Message.tagged(0x5eed_5eed, 100_000));
        } finally {
            FaultyNetwork.ALL.remove(network.name);
        }
        assertThat(network.liveRegistrations).isZero();
    }
}
