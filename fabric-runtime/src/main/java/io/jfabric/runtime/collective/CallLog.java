package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.runtime.Reducer;
import io.jfabric.runtime.Reduction;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * What a rank remembers of its collective calls, so that it can tell whether and how another's have differed: the latest
 * calls themselves, and a digest of all that it has shared with each of its neighbours in a communicator.
 */
@SuppressWarnings("EnumOrdinal") // all ranks run one release
final class CallLog {
    /** The collectives, as their callers know them. */
    enum Kind {
        BARRIER,
        BROADCAST,
        REDUCE,
        ALLREDUCE,
        SCAN,
        EXCLUSIVE_SCAN,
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
        NEIGHBOUR_ALLGATHER,
        NEIGHBOUR_ALLGATHERV,
        NEIGHBOUR_ALL_TO_ALL,
        NEIGHBOUR_ALL_TO_ALLV
    }

    private static final int CALLS = 64;
    private static final long SPREAD = 0xD6E8FEB86659FD93L;

    // The words of a call. Its place is a hash of its communicator and its number there.
    private static final int PLACE = 0;
    private static final int SIGNATURE = 1;
    private static final int COUNT = 2;
    private static final int HASH = 3;
    private static final int WORDS = 4;

    // The bytes of a signature, whose upper half is the root.
    private static final int KIND = 0;
    private static final int TYPE = 8;
    private static final int REDUCER = 16;
    private static final int ROOT = 32;

    private static final List<Object> REDUCERS = Stream.<Object>concat(
                    Stream.of(Reduction.values()), Stream.of("MIN_WITH_LOCATION", "MAX_WITH_LOCATION", "custom"))
            .toList();

    /** By the neighbour's rank in the job. Two ranks that agree have equal digests for each other. */
    final long[] digests;

    /** The number of calls so far. */
    long calls;

    private final long[] words = new long[CALLS * WORDS];
    private int next;

    CallLog(int ranks) {
        digests = new long[ranks];
    }

    static long mix(long hash, long word) {
        long mixed = (hash + word) * 0x9E3779B97F4A7C15L;
        mixed = (mixed ^ (mixed >>> 32)) * 0xC2B2AE3D27D4EB4FL;
        return mixed ^ (mixed >>> 29);
    }

    /** Adds a team's next call, and returns its tag. */
    long add(Team team, Kind kind, Datatype type, Reducer reducer, int root, long count) {
        long how = reducer instanceof Reduction builtIn
                ? builtIn.ordinal()
                : REDUCERS.size()
                        - (reducer.equals(Reducer.MIN_WITH_LOCATION)
                                ? 3
                                : reducer.equals(Reducer.MAX_WITH_LOCATION) ? 2 : 1);
        long signature =
                (long) kind.ordinal() << KIND | (long) type.ordinal() << TYPE | how << REDUCER | (long) root << ROOT;
        team.hash = mix(team.hash, signature * SPREAD + count);
        words[next + PLACE] = team.id + ++team.calls;
        words[next + SIGNATURE] = signature;
        words[next + COUNT] = count;
        words[next + HASH] = team.hash;
        next = (next + WORDS) & (words.length - 1);
        calls++;
        digests[team.previous] += team.hash;
        digests[team.following] += team.hash;
        return Tags.ofCollective(kind, team.hash);
    }

    /** Writes the latest calls, oldest first. */
    ByteBuffer writeTo(ByteBuffer out) {
        for (int i = 0; i < words.length; i++) {
            out.putLong(words[(next + i) % words.length]);
        }
        return out;
    }

    /** Reads another rank's latest calls, and says how the first that is not as this rank's differs. */
    Optional<String> differenceFrom(ByteBuffer in) {
        for (long[] theirs = new long[WORDS]; in.hasRemaining(); ) {
            Arrays.setAll(theirs, _ -> in.getLong());
            for (int at = 0; at < words.length; at += WORDS) {
                if (words[at + PLACE] == theirs[PLACE] && words[at + HASH] != theirs[HASH]) {
                    return Optional.of(difference(Arrays.copyOfRange(words, at, at + WORDS), theirs));
                }
            }
        }
        return Optional.empty();
    }

    private static String difference(long[] ours, long[] theirs) {
        long a = ours[SIGNATURE];
        long b = theirs[SIGNATURE];
        List<Kind> kinds = List.of(Kind.values());
        if (field(a, KIND) != field(b, KIND)) {
            return contrast("the collective", kinds.get(field(a, KIND)), kinds.get(field(b, KIND)));
        }
        String in = "in " + kinds.get(field(a, KIND)) + ", ";
        if (a >>> ROOT != b >>> ROOT) {
            return contrast(in + "the root", a >>> ROOT, b >>> ROOT);
        }
        if (field(a, TYPE) != field(b, TYPE)) {
            return contrast(in + "the type", Datatype.values()[field(a, TYPE)], Datatype.values()[field(b, TYPE)]);
        }
        if (a != b) {
            return contrast(in + "the reduction", REDUCERS.get(field(a, REDUCER)), REDUCERS.get(field(b, REDUCER)));
        }
        return ours[COUNT] != theirs[COUNT]
                ? contrast(in + "the count", ours[COUNT], theirs[COUNT])
                : "an earlier collective has differed";
    }

    private static int field(long signature, int shift) {
        return (int) (signature >>> shift) & 0xff;
    }

    private static String contrast(String what, Object ours, Object theirs) {
        return what + " is " + ours + " on the first and " + theirs + " on the second";
    }
}
