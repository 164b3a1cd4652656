package io.jfabric.management;

/**
 * A peer that an endpoint has dealings with.
 *
 * @param address its address, without the secret
 * @param index its index in the address vector, or -1
 * @param path what carries the bytes, such as {@code shm} or {@code tcp}; or {@code none} while there is no contact
 * @param reason why that does, for people to read
 * @param pendingOperations the operations to it, and the receives that name it
 * @param bytesSent the bytes of the sends, writes and atomics that the endpoint has posted to it, unless they fetch
 * @param bytesRead the bytes of the reads and fetching atomics
 */
public record PeerStatus(
        String address, int index, String path, String reason, int pendingOperations, long bytesSent, long bytesRead) {}
