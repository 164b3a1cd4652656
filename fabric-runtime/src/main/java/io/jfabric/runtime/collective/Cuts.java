package io.jfabric.runtime.collective;

import io.jfabric.Memory;
import io.jfabric.runtime.Parts;

/** Where each rank's part lies in some memory, in bytes. Reused. */
final class Cuts {
    Memory memory = Memory.NONE;
    long[] starts = {};
    long[] lengths = {};

    void reserve(int ranks) {
        if (starts.length < ranks) {
            starts = new long[ranks];
            lengths = new long[ranks];
        }
    }

    /** Reads the application's parts, as elements so far, or throws if they are wrong. */
    void locate(Parts parts, int ranks) {
        reserve(ranks);
        parts.locate(ranks, starts, lengths);
    }

    /** Cuts some elements into equal parts. */
    Cuts evenly(Span whole, int ranks) {
        reserve(ranks);
        for (int rank = 0; rank < ranks; rank++) {
            lengths[rank] = whole.count() / ranks;
            starts[rank] = rank * lengths[rank];
        }
        return in(whole, ranks);
    }

    /** Turns those into bytes of the span that stands for the parts' whole. */
    Cuts in(Span whole, int ranks) {
        memory = whole.memory();
        for (int rank = 0; rank < ranks; rank++) {
            starts[rank] = whole.byteOffset() + starts[rank] * whole.type().byteSize();
            lengths[rank] *= whole.type().byteSize();
        }
        return this;
    }
}
