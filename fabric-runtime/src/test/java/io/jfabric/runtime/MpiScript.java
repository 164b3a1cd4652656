package io.jfabric.runtime;

import io.jfabric.Datatype;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.SplittableRandom;
import java.util.StringJoiner;
import java.util.function.IntFunction;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A seeded MPI program whose results are always the same. Each line is a rank, a {@link Step} and its numbers. The calls
 * of all ranks have one order, so none can deadlock. A view is a buffer, a first element, and the number, the length and
 * the stride of its blocks.
 */
@SuppressWarnings("EnumOrdinal") // player.c has the same lists
final class MpiScript {
    enum Step {
        BUFFER,
        FORGET,
        END,
        SEND,
        RECEIVE,
        SEND_RECEIVE,
        WAIT,
        SPLIT,
        CREATE,
        GRID,
        GRAPH,
        COLLECTIVE,
        WINDOW,
        ACCESS
    }

    enum Kind {
        BARRIER,
        BROADCAST,
        REDUCE,
        ALLREDUCE,
        SCAN,
        EXSCAN,
        REDUCE_SCATTER,
        REDUCE_SCATTERV,
        GATHER,
        GATHERV,
        SCATTER,
        SCATTERV,
        ALLGATHER,
        ALLGATHERV,
        ALL_TO_ALL,
        ALL_TO_ALLV,
        NEAR_ALLGATHER,
        NEAR_ALLGATHERV,
        NEAR_ALL_TO_ALL,
        NEAR_ALL_TO_ALLV
    }

    enum Mode {
        PLAIN,
        SYNCHRONOUS,
        PERSISTENT,
        PROBED,
        MATCHED
    }

    enum Access {
        FENCE,
        LOCK,
        LOCK_SHARED,
        UNLOCK,
        FREE,
        PUT,
        GET,
        ACCUMULATE,
        GET_ACCUMULATE,
        FETCH,
        SWAP
    }

    /** What one rank gets wrong, and the words of the error that names it. */
    enum Mistake {
        KIND("the collective is"),
        ROOT("the root is"),
        COUNT("the count is"),
        TYPE("the type is"),
        REDUCTION("the reduction is"),
        PART("has sent \\d+ bytes where"),
        OMISSION("the collective is"),
        TAG("deadlock: .*to receive from rank \\d with tag 999999");

        final String words;

        Mistake(String words) {
            this.words = words;
        }
    }

    static final List<Datatype> TYPES =
            List.of(Datatype.INT8, Datatype.INT32, Datatype.INT64, Datatype.FLOAT, Datatype.DOUBLE);

    private static final int INT32 = 1;
    private static final int INT64 = 2;
    private static final int MIN_WITH_LOCATION = 7;
    private static final int FIRST_NON_ZERO = 9;
    private static final int BLOCKING = -1;
    private static final int[] NO_VIEW = {0, 0, 1, 0, 0};
    private static final int[] NO_LIST = {0};

    /** A communicator's slot and members; and for a graph, each member's sources and destinations. */
    private record Team(
            int slot, List<Integer> members, List<List<Integer>> sources, List<List<Integer>> destinations) {
        int size() {
            return members.size();
        }
    }

    /** What all ranks of a collective must agree on. {@code counts} gives what one rank sends to another in a v form. */
    private record Call(
            Kind kind,
            int type,
            int reducer,
            int root,
            int count,
            boolean inPlace,
            java.util.function.IntBinaryOperator counts) {}

    final List<String> lines = new ArrayList<>();

    private final SplittableRandom random;
    private final int size;
    private final List<Team> teams = new ArrayList<>();
    private final List<int[]> started = new ArrayList<>();
    private final List<Runnable> atEnd = new ArrayList<>();
    private final int[] buffers;
    private int requests;
    private int slots = 1;
    private int tags;

    MpiScript(int seed, int size, Mistake mistake) {
        this.size = size;
        random = new SplittableRandom(seed);
        buffers = new int[size];
        Team world = new Team(0, IntStream.range(0, size).boxed().toList(), List.of(), List.of());
        teams.add(world);
        world.members.forEach(rank -> buffer(rank, INT32, 0));
        int steps = 5 + random.nextInt(20);
        int wrongStep = random.nextInt(steps);
        for (int step = 0; step < steps; step++) {
            if (mistake != null && step == wrongStep) {
                err(world, mistake);
            }
            step(pick(teams));
        }
        while (!started.isEmpty()) {
            await();
        }
        atEnd.forEach(Runnable::run);
        if (mistake == Mistake.TAG) {
            barrier(world);
        }
        world.members.forEach(rank -> emit(rank, Step.END, seed));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    private void emit(int rank, Step step, Object... arguments) {
        StringJoiner line = new StringJoiner(" ").add("" + rank).add("" + step.ordinal());
        for (Object argument : arguments) {
            switch (argument) {
                case int[] numbers -> IntStream.of(numbers).forEach(number -> line.add("" + number));
                case Enum<?> constant -> line.add("" + constant.ordinal());
                default -> line.add(argument.toString());
            }
        }
        lines.add(line.toString());
    }

    private static int[] list(IntStream numbers) {
        int[] all = numbers.toArray();
        return IntStream.concat(IntStream.of(all.length), IntStream.of(all)).toArray();
    }

    private static int[] list(List<Integer> numbers) {
        return list(numbers.stream().mapToInt(Integer::intValue));
    }

    private int buffer(int rank, int type, int count) {
        emit(rank, Step.BUFFER, buffers[rank], type, count, random.nextInt(1 << 30));
        return buffers[rank]++;
    }

    private static int[] slice(int buffer, int first, int count) {
        return new int[] {buffer, first, 1, count, count};
    }

    private int[] plain(int rank, int type, int count) {
        return slice(buffer(rank, type, count + 2), 1, count);
    }

    private int[] anyView(int rank, int type, int count) {
        int length = count % 3 == 0 ? 3 : 1;
        int stride = length + 1 + random.nextInt(3);
        return count > 5000 || count <= length || random.nextInt(3) > 0
                ? plain(rank, type, count)
                : new int[] {buffer(rank, type, count / length * stride + 1), 1, count / length, length, stride};
    }

    private int count() {
        int choice = random.nextInt(40);
        return choice < 6 ? 0 : random.nextInt(choice < 30 ? 12 : choice < 37 ? 700 : choice < 39 ? 12_000 : 80_000);
    }

    private int request(int rank, boolean starts) {
        if (!starts) {
            return BLOCKING;
        }
        started.add(new int[] {rank, requests});
        return requests++;
    }

    private void await() {
        int[] request = started.remove(random.nextInt(started.size()));
        emit(request[0], Step.WAIT, request[1]);
    }

    private void step(Team team) {
        int choice = random.nextInt(100);
        if (choice < 45) {
            collective(
                    team,
                    call(team, pick(List.of(Kind.values()).subList(0, team.sources.isEmpty() ? 16 : 20))),
                    -1,
                    null);
        } else if (choice < 50 && !team.sources.isEmpty()) {
            collective(team, call(team, Kind.values()[16 + random.nextInt(4)]), -1, null);
        } else if (choice < 72) {
            IntStream.range(0, 1 + random.nextInt(4)).forEach(_ -> message(team));
        } else if (choice < 76) {
            overtake(team);
        } else if (choice < 80) {
            shift(team);
        } else if (choice < 86) {
            IntStream.range(0, Math.min(started.size(), 6)).forEach(_ -> await());
        } else if (choice < 90) {
            window(team);
        } else {
            derive(team, choice);
        }
    }

    /** Each tag is used once, and each pair's receives are in the order of its sends, so one wildcard has one match. */
    private void message(Team team) {
        int from = random.nextInt(team.size());
        int to = random.nextInt(team.size());
        int type = random.nextInt(TYPES.size());
        int count = count();
        int sender = team.members.get(from);
        int receiver = team.members.get(to);
        int wildcard = random.nextInt(4);
        emit(
                sender,
                Step.SEND,
                pick(List.of(Mode.PLAIN, Mode.PLAIN, Mode.SYNCHRONOUS, Mode.PERSISTENT)),
                team.slot,
                request(sender, from == to || random.nextBoolean()),
                anyView(sender, type, count),
                to,
                ++tags);
        emit(
                receiver,
                Step.RECEIVE,
                pick(List.of(Mode.PLAIN, Mode.PLAIN, Mode.PERSISTENT, Mode.PROBED, Mode.MATCHED)),
                team.slot,
                request(receiver, random.nextBoolean()),
                anyView(receiver, type, count + 3 * random.nextInt(2)),
                wildcard == 0 ? -1 : from,
                wildcard == 1 ? -1 : tags);
    }

    /** Sends three messages, of which the first two have one tag, and receives the last first. */
    private void overtake(Team team) {
        int from = random.nextInt(team.size());
        int to = random.nextInt(team.size());
        int[] counts = {count(), count(), count()};
        int[] order = {++tags, tags, ++tags};
        int sender = team.members.get(from);
        int receiver = team.members.get(to);
        for (int i = 0; i < 3; i++) {
            emit(
                    sender,
                    Step.SEND,
                    Mode.PLAIN,
                    team.slot,
                    request(sender, true),
                    plain(sender, INT32, counts[i]),
                    to,
                    order[i]);
        }
        for (int i : new int[] {2, 0, 1}) {
            emit(
                    receiver,
                    Step.RECEIVE,
                    Mode.PLAIN,
                    team.slot,
                    request(receiver, random.nextBoolean()),
                    plain(receiver, INT32, counts[i]),
                    from,
                    order[i]);
        }
    }

    /** Each rank has one message coming and the barrier keeps later ones back, so both wildcards have one match. */
    private void shift(Team team) {
        boolean wraps = random.nextBoolean();
        int count = 1 + count();
        tags++;
        for (int rank = 0; rank < team.size(); rank++) {
            int own = team.members.get(rank);
            int[] outgoing = plain(own, INT64, count);
            int to = rank + 1 < team.size() ? rank + 1 : wraps ? 0 : Communicator.NO_RANK;
            emit(
                    own,
                    Step.SEND_RECEIVE,
                    team.slot,
                    outgoing,
                    random.nextBoolean() ? outgoing : anyView(own, INT64, count),
                    to,
                    tags,
                    rank > 0 || wraps ? -1 : Communicator.NO_RANK,
                    -1);
        }
        barrier(team);
    }

    private void barrier(Team team) {
        team.members.forEach(rank -> emit(
                rank,
                Step.COLLECTIVE,
                Kind.BARRIER,
                team.slot,
                BLOCKING,
                0,
                0,
                0,
                NO_VIEW,
                NO_VIEW,
                NO_LIST,
                NO_LIST,
                NO_LIST,
                NO_LIST));
    }

    private List<Integer> shuffled(int count) {
        List<Integer> all = new ArrayList<>(IntStream.range(0, count).boxed().toList());
        Collections.shuffle(all, random);
        return all;
    }

    private void derive(Team team, int choice) {
        int slot = slots++;
        int n = team.size();
        if (choice < 93) {
            int[] colours = random.ints(n, -1, 2).toArray();
            int[] keys = random.ints(n, -1, 3).toArray();
            IntStream.range(0, n)
                    .forEach(rank -> emit(
                            team.members.get(rank),
                            Step.SPLIT,
                            slot,
                            team.slot,
                            2,
                            colours[rank],
                            keys[rank],
                            NO_LIST));
            for (int colour : new int[] {0, 1}) {
                add(
                        slot,
                        team,
                        IntStream.range(0, n)
                                .filter(rank -> colours[rank] == colour)
                                .boxed()
                                .sorted(Comparator.comparingInt(rank -> keys[rank])));
            }
        } else if (choice < 95) {
            List<Integer> included = shuffled(n).subList(0, random.nextInt(n + 1));
            List<Integer> excluded = shuffled(n).subList(0, random.nextInt(n + 1));
            team.members.forEach(rank -> emit(rank, Step.CREATE, slot, team.slot, list(included), list(excluded)));
            add(
                    slot,
                    team,
                    Stream.concat(
                                    included.stream(),
                                    IntStream.range(0, n).boxed().filter(rank -> !excluded.contains(rank)))
                            .distinct());
        } else if (choice < 97) {
            grid(slot, team);
        } else {
            graph(slot, team);
        }
    }

    private void add(int slot, Team parent, Stream<Integer> ranks) {
        List<Integer> members = ranks.map(parent.members::get).toList();
        if (!members.isEmpty()) {
            teams.add(new Team(slot, members, List.of(), List.of()));
        }
    }

    /** MPI 4.1 was the first to say which block is whose if both neighbours in a dimension are one rank. */
    private void grid(int slot, Team team) {
        int rows = team.size() % 2 == 0 && random.nextBoolean() ? 2 : 1;
        int[] sizes = {rows, team.size() / rows};
        int[] wraps = {0, sizes[1] > 2 ? random.nextInt(2) : 0};
        team.members.forEach(rank -> emit(rank, Step.GRID, slot, team.slot, 2, sizes, 2, wraps));
        IntFunction<List<Integer>> neighbours = rank -> IntStream.range(0, 4)
                .mapToObj(i -> {
                    int[] at = {rank / sizes[1], rank % sizes[1]};
                    at[i / 2] += i % 2 == 0 ? -1 : 1;
                    at[1] = wraps[1] == 1 ? Math.floorMod(at[1], sizes[1]) : at[1];
                    return at[0] < 0 || at[0] >= rows || at[1] < 0 || at[1] >= sizes[1]
                            ? Communicator.NO_RANK
                            : at[0] * sizes[1] + at[1];
                })
                .toList();
        List<List<Integer>> all =
                IntStream.range(0, team.size()).mapToObj(neighbours).toList();
        teams.add(new Team(slot, team.members, all, all));
    }

    private void graph(int slot, Team team) {
        int n = team.size();
        List<List<Integer>> destinations = Stream.generate(() -> shuffled(n).subList(0, random.nextInt(n + 1)))
                .limit(n)
                .toList();
        List<List<Integer>> sources = IntStream.range(0, n)
                .mapToObj(to -> shuffled(n).stream()
                        .filter(from -> destinations.get(from).contains(to))
                        .toList())
                .toList();
        IntStream.range(0, n)
                .forEach(rank -> emit(
                        team.members.get(rank),
                        Step.GRAPH,
                        slot,
                        team.slot,
                        list(sources.get(rank)),
                        list(destinations.get(rank))));
        teams.add(new Team(slot, team.members, sources, destinations));
    }

    private Call call(Team team, Kind kind) {
        int type = random.nextInt(TYPES.size());
        int reducer = random.nextInt(type > INT64 ? 4 : 7);
        int count = count() / (kind.compareTo(Kind.EXSCAN) > 0 ? Math.max(1, team.size() / 2) : 1);
        if (type == INT32 && kind.compareTo(Kind.EXSCAN) <= 0 && random.nextBoolean()) {
            reducer = MIN_WITH_LOCATION + random.nextInt(2);
            count &= -2;
        } else if (type == INT64 && random.nextInt(3) == 0) {
            reducer = FIRST_NON_ZERO;
        }
        boolean inPlace = random.nextInt(3) == 0 && kind.compareTo(Kind.NEAR_ALLGATHER) < 0;
        int[] table = random.ints((long) size * size, -count / 3, count + 1).toArray();
        boolean isSymmetric = inPlace && kind == Kind.ALL_TO_ALLV;
        return new Call(
                kind,
                type,
                kind.compareTo(Kind.REDUCE) < 0 || kind.compareTo(Kind.GATHER) >= 0 ? 0 : reducer,
                random.nextInt(team.size()),
                count,
                inPlace,
                (from, to) -> from < 0 || to < 0
                        ? 1
                        : Math.max(
                                0,
                                table[
                                        isSymmetric
                                                ? Math.min(from, to) * size + Math.max(from, to)
                                                : from * size + to]));
    }

    private void err(Team world, Mistake mistake) {
        int victim = random.nextInt(size);
        int other = (victim + 1) % size;
        if (mistake == Mistake.TAG) {
            emit(other, Step.SEND, Mode.PLAIN, 0, BLOCKING, plain(other, INT32, 1), victim, ++tags);
            emit(victim, Step.RECEIVE, Mode.PLAIN, 0, BLOCKING, plain(victim, INT32, 1), other, 999_999);
            return;
        }
        Kind kind = pick(
                switch (mistake) {
                    case ROOT -> List.of(Kind.BROADCAST, Kind.REDUCE, Kind.GATHER, Kind.SCATTER);
                    case REDUCTION -> List.of(Kind.REDUCE, Kind.ALLREDUCE, Kind.SCAN, Kind.REDUCE_SCATTER);
                    case PART -> List.of(Kind.GATHERV, Kind.ALLGATHERV, Kind.ALL_TO_ALLV);
                    default ->
                        List.of(
                                Kind.BROADCAST,
                                Kind.REDUCE,
                                Kind.ALLREDUCE,
                                Kind.GATHER,
                                Kind.SCATTER,
                                Kind.ALL_TO_ALL);
                });
        int count = 1 + count();
        int shift = pick(List.of(-1, 1, 1 << 18));
        collective(
                world,
                new Call(kind, INT32, 0, victim, count, false, (_, _) -> count),
                victim,
                mistake == Mistake.OMISSION
                        ? null
                        : new Call(
                                mistake == Mistake.KIND ? Kind.EXSCAN : kind,
                                mistake == Mistake.TYPE ? 3 : INT32,
                                mistake == Mistake.REDUCTION ? 3 : 0,
                                mistake == Mistake.ROOT ? other : victim,
                                mistake == Mistake.COUNT ? count + shift : count,
                                false,
                                (from, _) -> from == other ? count + shift : count));
        if (mistake == Mistake.OMISSION) {
            barrier(world);
        }
    }

    /** Has all ranks make a call, except that a victim makes another or none. */
    private void collective(Team team, Call call, int victim, Call victimsCall) {
        boolean starts = random.nextBoolean();
        for (int rank = 0; rank < team.size(); rank++) {
            if (rank != victim || victimsCall != null) {
                collective(team, rank, rank == victim ? victimsCall : call, starts);
            }
        }
    }

    /** A buffer with a part for each partner, and the lists of their counts and offsets. */
    private final class Layout {
        final int[] counts;
        final int[] offsets;
        final int[] view;

        Layout(int rank, int type, IntStream partCounts, boolean hasGaps) {
            counts = partCounts.toArray();
            offsets = new int[counts.length];
            int end = 0;
            for (int part : hasGaps
                    ? shuffled(counts.length)
                    : IntStream.range(0, counts.length).boxed().toList()) {
                offsets[part] = end + (hasGaps ? random.nextInt(3) : 0);
                end = offsets[part] + counts[part];
            }
            view = slice(buffer(rank, type, end), 0, end);
        }

        int[] part(int index) {
            return slice(view[0], offsets[index], counts[index]);
        }
    }

    private void collective(Team team, int rank, Call call, boolean starts) {
        int own = team.members.get(rank);
        Kind kind = call.kind;
        boolean isNear = kind.compareTo(Kind.NEAR_ALLGATHER) >= 0;
        boolean isUneven = kind.name().endsWith("V");
        boolean isRooted = kind == Kind.REDUCE || kind.name().matches("(GATHER|SCATTER)V?");
        boolean inPlace = call.inPlace && (!isRooted || rank == call.root);
        List<Integer> all = IntStream.range(0, team.size()).boxed().toList();
        boolean toEach = kind.name().contains("ALL_TO_ALL");
        IntUnaryOperator sent = to ->
                !isUneven ? call.count : toEach ? call.counts.applyAsInt(rank, to) : call.counts.applyAsInt(to, 0);
        IntUnaryOperator received = from -> !isUneven ? call.count : call.counts.applyAsInt(from, toEach ? rank : 0);
        Layout source = toEach || kind.name().contains("SCATTER")
                ? new Layout(
                        own,
                        call.type,
                        (isNear ? team.destinations.get(rank) : all).stream().mapToInt(sent::applyAsInt),
                        isUneven && kind != Kind.REDUCE_SCATTERV)
                : null;
        Layout target = toEach && inPlace
                ? source
                : toEach || kind.name().contains("GATHER")
                        ? new Layout(
                                own,
                                call.type,
                                (isNear ? team.sources.get(rank) : all).stream().mapToInt(received::applyAsInt),
                                // With one rank, MPICH 4.0 ignores the displacement of MPI_Iallgatherv.
                                isUneven && !(kind == Kind.ALLGATHERV && team.size() == 1))
                        : null;
        int ownCount = isUneven ? call.counts.applyAsInt(rank, 0) : call.count;
        int[] from;
        int[] to;
        if (source != null && target != null) {
            from = source.view;
            to = target.view;
        } else if (target != null) {
            from = inPlace ? target.part(rank) : anyView(own, call.type, ownCount);
            to = target.view;
        } else if (source == null) {
            to = kind == Kind.BROADCAST ? anyView(own, call.type, ownCount) : plain(own, call.type, ownCount);
            from = inPlace ? to : plain(own, call.type, ownCount);
            if (kind == Kind.EXSCAN && rank == 0) {
                atEnd.add(() -> emit(own, Step.FORGET, to[0], 0));
            }
        } else if (kind.name().startsWith("REDUCE")) {
            from = source.view;
            to = inPlace ? slice(from[0], 0, ownCount) : plain(own, call.type, ownCount);
            if (inPlace) {
                atEnd.add(() -> emit(own, Step.FORGET, to[0], ownCount));
            }
        } else {
            from = source.view;
            to = inPlace ? source.part(rank) : anyView(own, call.type, ownCount);
        }
        emit(
                own,
                Step.COLLECTIVE,
                kind,
                team.slot,
                request(own, starts),
                call.reducer,
                call.root,
                inPlace ? 1 : 0,
                from,
                to,
                listsOf(source),
                listsOf(target));
    }

    private static int[] listsOf(Layout layout) {
        return layout == null
                ? new int[2]
                : IntStream.concat(
                                IntStream.of(list(IntStream.of(layout.counts))),
                                IntStream.of(list(IntStream.of(layout.offsets))))
                        .toArray();
    }

    /** Each rank's window has a stretch for each origin, and after those one into which all accumulate. */
    private void window(Team team) {
        int type = random.nextBoolean() ? INT64 : random.nextInt(TYPES.size());
        int length = 2 + count() / 8;
        int operator = random.nextInt(type > INT64 ? 4 : 7);
        boolean locks = random.nextBoolean();
        team.members.forEach(rank ->
                emit(rank, Step.WINDOW, team.slot, buffer(rank, type, (team.size() + 1) * length)));
        for (int epoch = random.nextInt(3); epoch >= 0; epoch--) {
            if (locks) {
                barrier(team);
            } else {
                access(team, Access.FENCE);
            }
            for (int rank = 0; rank < team.size(); rank++) {
                int own = team.members.get(rank);
                int target = random.nextInt(team.size());
                Access call = Access.values()[Access.PUT.ordinal() + random.nextInt(type == INT64 ? 6 : 4)];
                if (locks) {
                    emit(
                            own,
                            Step.ACCESS,
                            pick(List.of(Access.LOCK, Access.LOCK_SHARED)),
                            target,
                            0,
                            0,
                            NO_VIEW,
                            NO_VIEW);
                }
                int[] values = call == Access.PUT || call == Access.GET
                        ? anyView(own, type, length)
                        : plain(own, type, length);
                emit(
                        own,
                        Step.ACCESS,
                        call,
                        target,
                        (call == Access.ACCUMULATE ? team.size() : rank) * length,
                        operator == 1 && type > INT64 ? 0 : operator,
                        values,
                        plain(own, type, length));
                if (locks) {
                    emit(own, Step.ACCESS, Access.UNLOCK, target, 0, 0, NO_VIEW, NO_VIEW);
                }
            }
        }
        if (!locks) {
            access(team, Access.FENCE);
        }
        access(team, Access.FREE);
    }

    private void access(Team team, Access call) {
        team.members.forEach(rank -> emit(rank, Step.ACCESS, call, 0, 0, 0, NO_VIEW, NO_VIEW));
    }
}
