package io.jfabric.streams.core;

import java.io.IOException;

/** A call that has the kernel send a file's bytes on a socket, and returns their exact count. */
@FunctionalInterface
public interface FileTransfer {
    long run() throws IOException;
}
