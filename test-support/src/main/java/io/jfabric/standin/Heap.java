package io.jfabric.standin;

/** Leaves a test's own JVM with no room for any object. */
public final class Heap {
    private Heap() {}

    /** Fills the heap, which stays full for as long as the result can be reached. */
    public static Object[] fill() {
        Object[] hog = new Object[1];
        for (int length = 1 << 16; length > 0; ) {
            try {
                Object[] more = new Object[length];
                more[0] = hog;
                hog = more;
            } catch (OutOfMemoryError full) {
                length /= 2;
            }
        }
        return hog;
    }
}
