package io.jfabric.net;

import io.jfabric.Address;
import io.jfabric.Errno;
import io.jfabric.FabricException;
import io.jfabric.Hints;
import io.jfabric.Info;
import io.jfabric.Memory;
import io.jfabric.net.builtin.Identity;
import io.jfabric.net.builtin.WorkRequest;
import io.jfabric.net.device.Attributes;
import io.jfabric.net.device.Attributes.Trait;
import io.jfabric.net.device.Card;
import io.jfabric.net.device.Device;
import io.jfabric.net.device.Path;
import io.jfabric.net.packet.Header;
import io.jfabric.net.packet.PacketType;
import io.jfabric.os.Linux;
import io.jfabric.spi.Failure;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/**
 * A card and its network in memory, with seeded faults. Like the hardware, it has no connections, moves requests
 * whoever polls, and reports a death only to a request. All of it is under one monitor.
 */
final class FaultyNetwork implements Card {
    static final Map<String, FaultyNetwork> ALL = new ConcurrentHashMap<>();
    static final int PACKET_SIZE = 8928;
    static final int CARD_MEMORY = 8192;

    /** What becomes of a packet. */
    enum Fate {
        PASS,
        HOLD,
        REFUSE,
        FAIL
    }

    final String name = "net" + ALL.size() + "-" + Long.toHexString(Linux.randomLong());
    final Random random;
    final Map<Integer, FaultyDevice> devices = new HashMap<>();
    final List<Flight> flights = new ArrayList<>();

    boolean rdma = true;
    boolean reorders;
    double refusals;
    int firstMessageId;
    Function<Header, Fate> fate = _ -> Fate.PASS;

    /** Whether users' memory can be registered, as packet buffers always can. */
    Predicate<Memory> registers = _ -> true;

    int registrations;
    int liveRegistrations;
    int writes;
    int reads;
    final Map<PacketType, Integer> packets = new EnumMap<>(PacketType.class);
    private long cardMemoryLeft = CARD_MEMORY;

    /** A request on its way. A packet has its bytes with it, so that it can outlive its sender. */
    @SuppressWarnings("ArrayRecordComponent")
    record Flight(FaultyDevice from, Identity to, WorkRequest request, byte[] bytes) {}

    FaultyNetwork(long seed) {
        random = new Random(seed);
        ALL.put(name, this);
    }

    Hints hints() {
        return Hints.rdm().provider("faulty").domain(name);
    }

    @Override
    public Attributes attributes() {
        Attributes card = Attributes.of("faulty", name, PACKET_SIZE)
                .with(Trait.PINS_MEMORY)
                .withDataSize(Integer.BYTES)
                .withMaxRdmaSize(1 << 22);
        return rdma ? card.with(Trait.RDMA_READ, Trait.RDMA_WRITE) : card;
    }

    @Override
    public synchronized MemorySegment allocate(long byteSize, Arena arena) {
        if (byteSize > cardMemoryLeft) {
            throw new FabricException(Errno.ENOMEM, "the card has " + cardMemoryLeft + " bytes left");
        }
        cardMemoryLeft -= byteSize;
        return arena.allocate(byteSize, 4096);
    }

    /** Takes the lowest free queue pair, as a card does. */
    @Override
    public Context openContext(Info info) {
        return this::open;
    }

    public synchronized Device open(Setup setup) {
        int number = IntStream.iterate(0, n -> n + 1)
                .filter(n -> !devices.containsKey(n))
                .findFirst()
                .orElseThrow();
        devices.put(
                number,
                new FaultyDevice(
                        this, new Identity(name.hashCode(), 0, number, Identity.randomConnectionId()), setup::wake));
        return devices.get(number);
    }

    /** Lands some of the requests that are on their way. */
    void step() {
        int count = reorders ? random.nextInt(flights.size() / 4 + 2) : flights.size();
        List<Flight> held = new ArrayList<>();
        for (; count > 0 && !flights.isEmpty(); count--) {
            Flight flight = flights.remove(reorders ? random.nextInt(flights.size()) : 0);
            if (!land(flight)) {
                held.add(flight);
            }
        }
        flights.addAll(0, held);
    }

    private boolean land(Flight flight) {
        WorkRequest request = flight.request();
        FaultyDevice from = flight.from();
        FaultyDevice to = devices.get(flight.to().queuePair());
        if (to == null || !to.identity.equals(flight.to())) {
            Failure gone = new Failure(Errno.ECONNRESET, "the peer has gone");
            Path path = from.pathTo(flight.to());
            from.tell(listener -> listener.lost(path, gone));
            from.finish(request, gone);
        } else if (flight.bytes() != null) {
            return landPacket(flight, to);
        } else if (request.hasData && random.nextDouble() < refusals) {
            from.refuse(request);
        } else if (from.isOpen()) {
            from.finish(request, to.serve(from, request));
        }
        return true;
    }

    private boolean landPacket(Flight flight, FaultyDevice to) {
        Header header = new Header();
        header.read(MemorySegment.ofArray(flight.bytes()), 0, flight.bytes().length);
        Fate chosen = fate.apply(header);
        switch (chosen == Fate.PASS && (random.nextDouble() < refusals || to.isFull()) ? Fate.REFUSE : chosen) {
            case HOLD -> {}
            case REFUSE -> flight.from().refuse(flight.request());
            case FAIL ->
                flight.from().finish(flight.request(), new Failure(Errno.EOTHER, "the card has failed a packet"));
            case PASS -> {
                packets.merge(header.type, 1, Integer::sum);
                to.receive(flight.from().identity, flight.bytes());
                flight.from().finish(flight.request(), null);
            }
        }
        return chosen != Fate.HOLD;
    }

    /** Delivers bytes to an endpoint as if a peer had sent them. */
    synchronized void forge(Address from, Address to, byte[] bytes) {
        devices.get(Identity.fromBytes(to.identity()).queuePair()).receive(Identity.fromBytes(from.identity()), bytes);
    }
}
