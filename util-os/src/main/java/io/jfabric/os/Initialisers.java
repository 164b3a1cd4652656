package io.jfabric.os;

import java.util.ArrayList;
import java.util.List;
import java.util.StringTokenizer;

/**
 * The classes of one module that have a static initialiser, which run when something is opened and not on first use.
 *
 * <p>The JVM never tries an initialiser again (JLS 12.4.2). So a protocol that was first needed while the heap was full would be
 * lost to the process for good. {@code InitialisersTest} checks that no list lacks a class.
 */
public final class Initialisers {
    /** This module's own, which need native access. */
    public static final Initialisers SYSTEM = new Initialisers(Linux.class, """
            BiasedLock DescriptorChannel EventFd ExitWait Libc Libc$Plain Linux Linux$UnknownUser Poller Scopes
            ScratchPages SeparateCall SocketLoop Syscall TcpSocket UnixSocket Window monitor.Monitor monitor.Recorder
            """);

    private final Class<?> root;
    private final String names;
    private volatile boolean haveRun;

    /**
     * Makes a list. It has names and not literals, since most of the classes are private or the compiler's own.
     *
     * @param root a class of the package that has them all, in itself or below it
     * @param names binary names from that package down, with white space between them
     */
    public Initialisers(Class<?> root, String names) {
        this.root = root;
        this.names = names;
    }

    /** Returns the full names of the classes. */
    public List<String> classNames() {
        List<String> all = new ArrayList<>();
        for (StringTokenizer words = new StringTokenizer(names); words.hasMoreTokens(); ) {
            all.add(root.getPackageName() + "." + words.nextToken());
        }
        return all;
    }

    /** Does the same as {@link #run} in the middle of traffic, unless the heap lacks room: then it throws, and may be called again. */
    public void runLate() {
        if (!haveRun) {
            Heap.checkRoomForClasses();
            run();
        }
    }

    /** Initialises the classes, unless that has been done. */
    public void run() {
        if (haveRun) {
            return;
        }
        for (String name : classNames()) {
            try {
                var _ = Class.forName(name, true, root.getClassLoader());
            } catch (ClassNotFoundException _) {
                // the program's build has shrunk or renamed the library
            }
        }
        haveRun = true;
    }
}
