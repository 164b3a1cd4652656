package io.jfabric.runtime.collective;

import io.jfabric.Datatype;
import io.jfabric.runtime.Parts;
import java.util.Arrays;

/** A span, and where each rank's part lies in it, in bytes. Reused. */
final class Cuts {
    Span whole = new Span();
    int count;
    long[] starts = {};
    long[] lengths = {};

    void reserve(int ranks) {
        count = ranks;
        if (starts.length < ranks) {
            starts = new long[ranks];
            lengths = new long[ranks];
        }
    }

    /** Reads the application's parts, or throws if they are wrong. */
    void locate(Parts parts, int ranks) {
        reserve(ranks);
        parts.locate(ranks, starts, lengths);
        for (int rank = 0; rank < ranks; rank++) {
            starts[rank] *= parts.whole().type().byteSize();
            lengths[rank] *= parts.whole().type().byteSize();
        }
    }

    /** Cuts a span into parts that differ by one element at most, the longer ones first. */
    Cuts evenly(Span span, int ranks) {
        evenly(span.count(), span.type(), ranks);
        return in(span);
    }

    void evenly(long elements, Datatype type, int ranks) {
        reserve(ranks);
        long shortest = ranks == 0 ? 0 : elements / ranks;
        long longer = elements - shortest * ranks;
        for (int rank = 0; rank < ranks; rank++) {
            starts[rank] = (rank * shortest + Math.min(rank, longer)) * type.byteSize();
            lengths[rank] = (rank < longer ? shortest + 1 : shortest) * type.byteSize();
        }
    }

    /** Makes each rank's part the whole. */
    void repeat(long byteSize, int ranks) {
        reserve(ranks);
        Arrays.fill(starts, 0, ranks, 0);
        Arrays.fill(lengths, 0, ranks, byteSize);
    }

    /** Takes the span in which the parts lie. */
    Cuts in(Span span) {
        whole = span;
        return this;
    }

    long end(int part) {
        return starts[part] + lengths[part];
    }
}
