package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.Memory;
import io.jfabric.hmem.Hmem;
import io.jfabric.runtime.Reducer;
import java.lang.foreign.Arena;

/** Applies the application's own functions. Those work at the start of two segments, so whole records pass through two buffers. */
final class Merger {
    private static final int CHUNK = 8 << 10;
    private static final int CACHE_LINE = 64;

    private Memory earlier = Memory.NONE;
    private Memory later = Memory.NONE;

    /** Returns the bytes that a reducer takes as one value. */
    static long recordSize(Datatype type, Reducer reducer) {
        return (reducer instanceof Reducer.Custom custom ? custom.width() : 1L) * type.byteSize();
    }

    /** Does what {@link Combiner#combine} does, in the order of the ranks. */
    void merge(
            Datatype type,
            Reducer.Custom reducer,
            Memory ours,
            long from,
            Memory theirs,
            boolean oursFirst,
            Memory target,
            long to,
            long length) {
        long record = recordSize(type, reducer);
        long chunk = ours.isDevice() || target.isDevice() ? Combiner.DEVICE_CHUNK : CHUNK;
        chunk = Math.max(record, chunk - chunk % record);
        if (length > 0 && earlier.byteSize() < chunk) {
            later = Memory.wrap(Arena.ofAuto().allocate(chunk, CACHE_LINE));
            earlier = Memory.wrap(Arena.ofAuto().allocate(chunk, CACHE_LINE));
        }
        for (long done = 0; done < length; done += chunk) {
            long run = Math.min(chunk, length - done);
            Hmem.copy(ours, from + done, oursFirst ? earlier : later, 0, run);
            Hmem.copy(theirs, done, oursFirst ? later : earlier, 0, run);
            reducer.function().merge(type, earlier.segment(), later.segment(), run / type.byteSize());
            Hmem.copy(earlier, 0, target, to + done, run);
        }
    }
}
