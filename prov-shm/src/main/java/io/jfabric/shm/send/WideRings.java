package io.jfabric.shm.send;

/**
 * The number of an endpoint's rings that may still grow to their full width. That bounds the memory of an endpoint with
 * many busy links, whose bytes push each other out of the cache in any case.
 */
final class WideRings {
    private int left = 8;

    boolean tryTake() {
        if (left == 0) {
            return false;
        }
        left--;
        return true;
    }

    void giveBack() {
        left++;
    }
}
