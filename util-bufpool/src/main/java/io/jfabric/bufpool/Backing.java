package io.jfabric.bufpool;

/** Where a pool's chunks come from. All but {@link #ORDINARY} need Linux and native access. */
public enum Backing {
    /** The C heap. A chunk may share its first and last page with other allocations. */
    ORDINARY,
    /** Whole pages from {@code mmap}, which a chunk shares with nothing else. */
    PAGES,
    /** As {@link #PAGES}, and left out of child processes, so that a fork cannot move them under a network card. */
    FORK_SAFE_PAGES,
    /** Whole huge pages, or ordinary ones for any chunk for which the system has none. */
    HUGE_PAGES
}
