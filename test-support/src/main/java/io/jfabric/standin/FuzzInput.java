package io.jfabric.standin;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;

/** A fuzzer's bytes, read as choices. Past the end, every byte is 0. */
public final class FuzzInput {
    private static final long[] WORDS = {
        0,
        1,
        2,
        4,
        8,
        24,
        100,
        4096,
        9000,
        20_000,
        1 << 24,
        1L << 32,
        Integer.MAX_VALUE,
        Long.MAX_VALUE,
        Long.MIN_VALUE,
        -1
    };

    private final byte[] bytes;
    private long[] known = {0};
    private int position;

    /** Starts at the first byte. */
    public FuzzInput(byte[] bytes) {
        this.bytes = bytes;
    }

    /** Gives {@link #word} values that a peer knows and a fuzzer could not guess, such as keys. */
    public void know(long... values) {
        known = values;
    }

    /** Tells whether bytes are left. */
    public boolean hasMore() {
        return position < bytes.length;
    }

    /** Returns a number from 0 to 255. */
    public int next() {
        return hasMore() ? Byte.toUnsignedInt(bytes[position++]) : 0;
    }

    /** Returns any 64 bits, but likely ones for a single byte of input. */
    public long word() {
        int choice = next();
        return switch (choice >> 6) {
            case 0 -> choice;
            case 1 -> WORDS[choice % WORDS.length];
            case 2 -> known[choice % known.length];
            default -> {
                long word = 0;
                for (int i = 0; i <= (choice & 7); i++) {
                    word |= (long) next() << (Byte.SIZE * i);
                }
                yield word;
            }
        };
    }

    /** Returns up to 63 fields of 4 or 8 bytes, little-endian. */
    public byte[] fields() {
        ByteBuffer out = ByteBuffer.allocate(63 * Long.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        for (int count = next() & 63; count > 0 && hasMore(); count--) {
            var _ = next() % 2 == 0 ? out.putLong(word()) : out.putInt((int) word());
        }
        return Arrays.copyOf(out.array(), out.position());
    }
}
