package io.jfabric.fabtests.soak;

import io.jfabric.AtomicOperator;
import io.jfabric.CompletionLevel;
import io.jfabric.Datatype;
import io.jfabric.Endpoint;
import io.jfabric.Limit;
import io.jfabric.Memory;
import io.jfabric.Peer;
import io.jfabric.RemoteRegion;
import io.jfabric.Transfer;
import io.jfabric.TransferFlag;
import io.jfabric.fabtests.control.TestFailure;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.BooleanSupplier;
import java.util.function.LongPredicate;
import org.jspecify.annotations.Nullable;

/**
 * One worker's reads, writes and atomics in another's regions, one at a time. Each region starts with a word that all
 * add to, and then has a cell for each of the latest workers: a word for its atomics, and bytes that it writes and
 * reads back.
 */
final class Accesses {
    private static final int LONGEST = 160 << 10;
    private static final int CELL = Long.BYTES + LONGEST;

    /**
     * More than one for each place, since a paused owner may get a dead worker's last write after its successor's
     * first.
     */
    private static final int CELLS = 4 * Worker.PLACES;

    static final int REGION_BYTES = Long.BYTES + CELLS * CELL;

    long writesWithData;

    private final Neighbour neighbour;
    private final Endpoint endpoint;
    private final Peer peer;
    private final List<RemoteRegion> regions;
    private final long cell;
    private final TransferBuffer buffer;
    private final long[] former = new long[1];
    private final Memory formerMemory = Memory.wrap(former);
    private final Map<RemoteRegion, Long> ownWords = new HashMap<>();
    private final Map<RemoteRegion, Long> lastTickets = new HashMap<>();
    private boolean busy;

    /** The read that must follow the last write. */
    private @Nullable BooleanSupplier readBack;

    Accesses(Neighbour neighbour, List<RemoteRegion> regions) {
        this.neighbour = neighbour;
        this.regions = regions;
        endpoint = neighbour.local.endpoint;
        peer = neighbour.peer;
        cell = Long.BYTES + (long) (neighbour.local.id % CELLS) * CELL;
        buffer = neighbour.newSlate(LONGEST);
    }

    boolean tryNext(SplittableRandom random) {
        if (busy) {
            return false;
        }
        if (readBack != null) {
            return readBack.getAsBoolean();
        }
        RemoteRegion region = regions.get(random.nextInt(regions.size()));
        return switch (random.nextInt(4)) {
            case 0 -> takeTicket(region);
            case 1 -> changeOwnWord(region, random.nextLong(), ownWords.containsKey(region) ? random.nextInt(3) : 0);
            default -> write(region, random);
        };
    }

    private boolean post(LongPredicate attempt, Runnable onSuccess) {
        busy = neighbour.post(attempt, done -> {
                    busy = false;
                    if (done != null) {
                        onSuccess.run();
                    }
                })
                != 0;
        return busy;
    }

    private boolean write(RemoteRegion region, SplittableRandom random) {
        int length = TransferBuffer.length(random, LONGEST);
        long at = cell + Long.BYTES + random.nextInt(LONGEST - length + 1);
        long seed = random.nextLong();
        Memory memory = buffer.next(random);
        memory.segment().copyFrom(TransferBuffer.payload(seed, length));
        Transfer write = new Transfer()
                .peer(peer)
                .add(memory, 0, length)
                .addRemote(region, at, length)
                .level(CompletionLevel.DELIVERY);
        if (random.nextBoolean()) {
            write.data(writesWithData);
        }
        boolean injects = length <= neighbour.local.domain.info().limit(Limit.RMA_INJECT_SIZE) && random.nextBoolean();
        if (!(injects
                ? endpoint.tryInjectWrite(write)
                : post(context -> endpoint.tryWrite(write.context(context)), () -> {}))) {
            return false;
        }
        writesWithData += write.hasData() ? 1 : 0;
        readBack = () -> {
            memory.segment().asSlice(0, length).fill((byte) 0);
            return post(
                    context -> injects
                            ? endpoint.tryRead(new Transfer()
                                    .peer(peer)
                                    .add(memory, 0, length)
                                    .addRemote(region, at, length)
                                    .with(TransferFlag.FENCE)
                                    .context(context))
                            : endpoint.tryRead(peer, region, at, memory, 0, length, context),
                    () -> {
                        readBack = null;
                        TransferBuffer.check(
                                memory.segment().asSlice(0, length),
                                seed,
                                length,
                                "a read from worker " + neighbour.id);
                    });
        };
        return true;
    }

    private boolean takeTicket(RemoteRegion region) {
        return post(
                context -> endpoint.tryFetchAtomic(
                        peer, region, 0, Datatype.INT64, AtomicOperator.SUM, 1, formerMemory, 0, context),
                () -> {
                    expect(former[0] > lastTickets.getOrDefault(region, -1L));
                    lastTickets.put(region, former[0]);
                });
    }

    private boolean changeOwnWord(RemoteRegion region, long operand, int form) {
        long known = ownWords.getOrDefault(region, 0L);
        return post(
                context -> switch (form) {
                    case 0 ->
                        endpoint.tryAtomic(peer, region, cell, Datatype.INT64, AtomicOperator.WRITE, operand, context);
                    case 1 ->
                        endpoint.tryFetchAtomic(
                                peer,
                                region,
                                cell,
                                Datatype.INT64,
                                AtomicOperator.SUM,
                                operand,
                                formerMemory,
                                0,
                                context);
                    default ->
                        endpoint.tryCompareAtomic(
                                peer,
                                region,
                                cell,
                                Datatype.INT64,
                                AtomicOperator.SWAP_IF_EQUAL,
                                operand,
                                known,
                                formerMemory,
                                0,
                                context);
                },
                () -> {
                    expect(form == 0 || former[0] == known);
                    ownWords.put(region, form == 1 ? known + operand : operand);
                });
    }

    private void expect(boolean right) {
        if (!right) {
            throw new TestFailure("an atomic at worker " + neighbour.id + " has been lost or repeated");
        }
    }
}
