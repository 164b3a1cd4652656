package io.jfabric.bufpool;

/** Where a pool's chunks come from. All but {@link #ORDINARY} need Linux and native access. */
public enum Backing {
    /** The C heap. A chunk may share its first and last page with other allocations. */
    ORDINARY,
    /** Whole pages from {@code mmap}, which a chunk shares with nothing else. */
    PAGES,
    /**
     * Like {@link #PAGES}, but not inherited by child processes, so that a fork cannot move pages that a network card
     * is using.
     */
    FORK_SAFE_PAGES,
    /** Whole huge pages. A chunk gets ordinary pages if the system has no huge pages for it. */
    HUGE_PAGES
}
